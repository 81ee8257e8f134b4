name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    name: ${{ matrix.name }}
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    container:
      image: debian:12
      # The sanitizers turn address randomization off, and the Debian test mounts /proc in its roots.
      options: --privileged --init
    strategy:
      fail-fast: false
      matrix:
        name: [check, wheel, debian]
    steps:
      - name: Install git, so that the checkout is a repository
        run: |
          apt-get update -qq
          apt-get install -y -qq --no-install-recommends ca-certificates git
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: actions/checkout@v4
        with:
          persist-credentials: false

      - name: Build every part, and run the tests and linters
        if: matrix.name == 'check'
        run: |
          ./check --enable-werror
          scripts/lint

      - name: Make the wheel, and try it with its extra
        if: matrix.name == 'wheel'
        run: |
          scripts/wheel dist
          apt-get install -y -qq --no-install-recommends mesa-vulkan-drivers
          tests/python/wheel-extras.sh dist/*.whl

      - name: Make the Debian packages, and try them in a clean root
        if: matrix.name == 'debian'
        run: |
          tests/install/debian.sh /var/tmp/yoke
          cp -r /var/tmp/yoke/packages dist

      - uses: actions/upload-artifact@v4
        if: matrix.name != 'check'
        with:
          name: ${{ matrix.name }}
          path: dist
          if-no-files-found: error
