# shellcheck shell=bash
# What ./run, ./check and .ci/run share: installing packages, and building. Source it from the top
# of the tree.

# In a package list, a|b is the first of the two that this system offers, and a name that ends in ?
# is passed over where there is none.
# shellcheck disable=SC2034 # the scripts that source this file use it
core_packages=(build-essential autoconf automake libtool "pkgconf|pkg-config" ccache libltdl-dev
  libiniparser-dev libxxhash-dev libcjson-dev libpng-dev ocl-icd-opencl-dev pocl-opencl-icd)

# ./run and ./check compile the same files, each in a folder of its own.
export CCACHE_DIR=$PWD/build/ccache CCACHE_NOHASHDIR=1 PATH=/usr/lib/ccache:$PATH
# libtool runs for each file, and starts faster in this shell than in bash.
export CONFIG_SHELL=/bin/sh

is_installed() {
  [[ $(dpkg-query -W -f '<${db:Status-Status}>' "$1" 2>/dev/null) == *'<installed>'* ]]
}

is_offered() {
  [[ $(apt-cache show "$1" 2>/dev/null) == *Filename:* ]]
}

# first_that TEST a|b|c
first_that() {
  local names name
  IFS='|' read -ra names <<<"${2%\?}"
  for name in "${names[@]}"; do
    if "$1" "$name"; then
      echo "$name"
      return
    fi
  done
  return 1
}

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

install_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "This is not Debian or Ubuntu; assuming that it has the like of: $*" >&2
    return
  fi
  local entry name missing=() wanted=() required=false
  for entry in "$@"; do
    first_that is_installed "$entry" >/dev/null && continue
    missing+=("$entry")
    if [[ $entry != *\? ]] || first_that is_offered "$entry" >/dev/null; then required=true; fi
  done
  $required || return 0
  as_root apt-get update -qq >&2
  for entry in "${missing[@]}"; do
    if name=$(first_that is_offered "$entry"); then
      wanted+=("$name")
    elif [[ $entry != *\? ]]; then
      echo "This system offers no package $entry." >&2
      return 1
    fi
  done
  echo "Installing ${wanted[*]}" >&2
  as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${wanted[@]}" >/dev/null
}

# quietly LOG COMMAND...: shows the command's output only if it fails.
quietly() {
  local log=$1
  shift
  "$@" >"$log" 2>&1 || {
    cat "$log" >&2
    return 1
  }
}

make_configure() {
  mkdir -p build
  [[ -x configure ]] || quietly build/autoreconf.log autoreconf -i
}

# configure_in FOLDER OPTIONS...: does nothing if the folder was last configured the same way.
configure_in() {
  local folder=$1
  shift
  mkdir -p "$folder"
  [[ -f $folder/Makefile && $(cat "$folder/options" 2>/dev/null) == "$PWD $*" ]] && return
  echo "Configuring and building in $folder" >&2
  local source_dir=$PWD
  (cd "$folder" && quietly configure.log "$source_dir/configure" "$@")
  echo "$PWD $*" >"$folder/options"
}

# build_in FOLDER TARGETS...
build_in() {
  quietly "$1/make.log" make -C "$1" -j"$(nproc)" "${@:2}"
}

# unrandomized COMMAND...: the sanitizers of gcc 12 and 13 and of clang 14 cannot start under the
# wider address randomization of Linux 6.
unrandomized() {
  if setarch -R true 2>/dev/null; then setarch -R "$@"; else "$@"; fi
}
