#!/usr/bin/env bash
# Usage: debian.sh FOLDER [MIRROR]
# As root: builds the Debian packages from the files that git tracks, in a root that holds only
# Debian 12 and their build dependencies, and runs lintian. Then installs them in a clean root, and
# runs the README's programs there as an ordinary user.
# The packages are left in FOLDER/packages. A second run reuses FOLDER's downloads and objects.
# MIRROR is by default the one that this machine's apt uses. DEB_BUILD_OPTIONS is passed on.
set -euo pipefail
if [[ $# != [12] || $1 == -* || $EUID != 0 ]]; then
  sed -n '2,7s/^# //p' "$0" >&2
  exit 2
fi
mkdir -p "$1"
work=$(realpath "$1")
cd "$(dirname "$0")/../.."
source scripts/setup.sh
install_packages debootstrap debian-archive-keyring git

# inside ROOT COMMAND...: the mounts, and any process that is left, end with the command.
inside() {
  # shellcheck disable=SC2016 # the inner shell expands them
  unshare --mount --pid --fork --kill-child sh -ec '
    mount -t proc proc "$0/proc"
    mount -t sysfs -o ro sysfs "$0/sys"
    mount --bind "$0/../downloads" "$0/var/cache/apt/archives"
    exec chroot "$0" "$@"' "$work/$1" \
    env -i PATH=/usr/sbin:/usr/bin HOME=/root LANG=C.UTF-8 DEBIAN_FRONTEND=noninteractive "${@:2}"
}

apt_get() {
  quietly "$work/apt.log" inside "$1" \
    apt-get -y --no-install-recommends -o Dpkg::Options::=--force-unsafe-io "${@:2}"
}

make_base() {
  # shellcheck disable=SC2016 # a field of apt's
  local mirror=${1:-$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)}
  rm -rf "$work/new"
  quietly "$work/debootstrap.log" debootstrap --variant=minbase bookworm "$work/new" \
    "${mirror:?apt knows no mirror of Debian here: name one}"
  mv "$work/new" "$work/base"
}

build_packages() {
  local options=${DEB_BUILD_OPTIONS:-} profiles=
  [[ $options != *nocheck* ]] || profiles=nocheck
  [[ -d $work/builder ]] || cp -a "$work/base" "$work/builder"
  rm -rf "$work/builder/build" "$work/packages"
  mkdir -p "$work/builder/build/yoke" "$work/packages"
  git ls-files -z | tar --null -T - -c | tar -C "$work/builder/build/yoke" -x
  apt_get builder update
  apt_get builder install ccache lintian
  apt_get builder build-dep --build-profiles="$profiles" /build/yoke
  inside builder install -d -o nobody /var/cache/ccache
  inside builder chown -R nobody /build
  quietly "$work/build.log" inside builder "${as_user[@]}" env -C /build/yoke \
    PATH=/usr/lib/ccache:/usr/bin CCACHE_DIR=/var/cache/ccache CONFIG_SHELL=/bin/sh \
    DEB_BUILD_OPTIONS="$options" dpkg-buildpackage --no-sign --build-profiles="$profiles"
  cp "$work"/builder/build/*.deb "$work/packages"
  inside builder "${as_user[@]}" sh -c 'lintian --fail-on error /build/*.changes'
}

# With what yoke's own packages recommend, but not what those recommend in turn.
install_in_clean_root() {
  local package files=() recommended=()
  rm -rf "$work/clean"
  cp -a "$work/base" "$work/clean"
  for package in "$work"/packages/*.deb; do
    [[ $package != *-dbgsym_* ]] || continue
    cp "$package" "$work/clean/tmp"
    files+=("/tmp/${package##*/}")
    mapfile -t -O "${#recommended[@]}" recommended < <(dpkg-deb --field "$package" Recommends | grep .)
  done
  apt_get clean update
  apt_get clean install pkgconf "${files[@]}"
  apt_get clean satisfy "${recommended[@]}"
}

as_user=(setpriv --reuid=nobody --regid=nogroup --clear-groups env HOME=/tmp)
mkdir -p "$work/downloads"
[[ -d $work/base ]] || make_base "${2:-}"
echo "Building the packages; the log is $work/build.log"
build_packages
echo "Installing them in a clean root"
install_in_clean_root
inside clean "${as_user[@]}" bash -c "$(<tests/install/debian-user.sh)"
echo "The Debian packages work."
