#!/bin/sh
# Builds and runs examples/testing as docs/testing.md says, against the build tree.
set -eu
cat >yoke.pc <<END
Name: yoke
Description: the build tree
Version: 1
Cflags: -I$TOP_SRCDIR/include
Libs: -L$TOP_BUILDDIR/.libs -lyoke
END
PKG_CONFIG_PATH=$PWD cmake -S "$TOP_SRCDIR/examples/testing" -B build
cmake --build build
ctest --test-dir build --output-on-failure --no-tests=error
