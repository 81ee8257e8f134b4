#!/bin/sh
# Usage: install.sh OCTAVE
# Installs the binding both ways, over a yoke in a prefix of its own, and runs the example.
set -eu

octave() {
    "$program" --norc --no-history --quiet "$@"
}
program=$1
prefix=$PWD/prefix
example=$TOP_SRCDIR/examples/heat.m

octave --path "$TOP_BUILDDIR/octave" "$TOP_SRCDIR/tests/octave/run_tests.m"
expected=$(octave --path "$TOP_BUILDDIR/octave" "$example")

# The build tree's library and plugins stand for installed ones.
mkdir -p "$prefix/lib/pkgconfig"
ln -s "$TOP_BUILDDIR"/.libs/libyoke.so* "$TOP_BUILDDIR/.libs/yoke" "$prefix/lib"
ln -s "$TOP_SRCDIR/include" "$prefix/include"
sed -e "s|^libdir=.*|libdir=$prefix/lib|" -e "s|^includedir=.*|includedir=$prefix/include|" \
    "$TOP_BUILDDIR/yoke.pc" > "$prefix/lib/pkgconfig/yoke.pc"

in_build() {
    MAKEFLAGS='' make -s --no-print-directory -C "$TOP_BUILDDIR" prefix="$prefix" \
        libdir="$prefix/lib" "$@"
}

addpath=$(in_build install-octave | sed -n 's/^In Octave: //p')
test "$(EXAMPLE=$example octave --eval "$addpath; source (getenv ('EXAMPLE'))")" = "$expected"
in_build uninstall-octave
test -z "$(find "$prefix/lib/octave" -type f)"

in_build octave-package
mv "$TOP_BUILDDIR"/yoke-octave-*.tar.gz package.tar.gz
packages="pkg local_list installed; pkg prefix packages packages;"
PKG_CONFIG_PATH=$prefix/lib/pkgconfig octave --eval "$packages pkg install -local package.tar.gz"
test "$(EXAMPLE=$example octave --eval "$packages pkg load yoke; source (getenv ('EXAMPLE'))" |
    tail -n 1)" = "$expected"
