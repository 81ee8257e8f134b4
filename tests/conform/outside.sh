#!/bin/sh
# The example plugin builds outside the tree against an install, and works once it is copied there.
set -eu
stage=$PWD/stage
unset MAKEFLAGS
make -s -C "$TOP_BUILDDIR" DESTDIR="$stage" install-pkgincludeHEADERS install-pkgconfigDATA \
    install-libLTLIBRARIES install-binPROGRAMS >install.log 2>&1 || { cat install.log; exit 1; }
pc=$(find "$stage" -name yoke.pc)
sed -i "s|=/|=$stage/|" "$pc"
PKG_CONFIG_PATH=$(dirname "$pc")
LD_LIBRARY_PATH=$(pkg-config --variable=libdir "$pc")
PATH=$(dirname "$(find "$stage" -name yoke-conform -type f)"):$PATH
export PKG_CONFIG_PATH LD_LIBRARY_PATH

cp "$TOP_SRCDIR/examples/plugin/Makefile" "$TOP_SRCDIR/examples/plugin/example.c" .
test "$(wc -l <example.c)" -lt 400
make install DESTDIR= CFLAGS='-O2 -Wall -Wextra -Werror'

mkdir -p config/yoke
printf '[yoke]\nbackend = example\n[example]\nmemory = 123M\n' >config/yoke/yoke.conf
yoke-info | tee info.txt
grep -q 'Example device' info.txt
yoke-info --config | grep 'memory.*123M'
yoke-conform example
