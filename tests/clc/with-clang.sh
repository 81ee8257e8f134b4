#!/bin/sh
# Usage: with-clang.sh "VERSION..." COMMAND...
# Runs the command with the first of these versions of clang and libclc that apt offers. They are
# unpacked in the build folder and not installed, since each libclc package replaces the others.
set -eu
for version in $1 none; do
    apt-cache show "libclc-$version" >/dev/null 2>&1 && break
done
if [ "$version" = none ]; then
    echo "skipped: apt offers no libclc of the versions $1"
    exit 77
fi
shift

root=$TOP_BUILDDIR/scratch/clang-$version
if [ ! -d "$root" ]; then
    llvm=$(apt-cache depends "clang-$version" | sed -n 's/.*Depends: \(libllvm.*\|libclang-c.*\)/\1/p')
    # shellcheck disable=SC2086 # it holds several names
    apt-get -qq download "clang-$version" "libclc-$version" $llvm
    for package in ./*.deb; do
        dpkg-deb -x "$package" unpacked
        rm "$package"
    done
    mv unpacked "$root"
fi

llvm=$root/usr/lib/llvm-$version
LD_LIBRARY_PATH=$llvm/lib:$root/usr/lib/$(uname -m)-linux-gnu
CLC_KEYS="clang=$llvm/bin/clang libclc=$root/usr/lib/clc/nvptx64--nvidiacl.bc"
export LD_LIBRARY_PATH CLC_KEYS
exec "$@"
