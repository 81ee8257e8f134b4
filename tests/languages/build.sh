#!/bin/sh
# Usage: build.sh SOURCE [ARGUMENT]...
# Builds a program in C++ or Fortran against the build tree, and runs it.
# CXX and FC may be several words each.
set -eu
source=$1
shift
case $source in
*.cpp) compiler="$CXX -std=c++11 -Wall -Wextra -Werror -I$TOP_SRCDIR/include" ;;
*) compiler="${FC:+$FC -std=f2018 -O2 -Wall -Werror $TOP_SRCDIR/bindings/fortran/yoke.f90}" ;;
esac
if [ -z "$compiler" ]; then
    echo "skipped: configure found no gfortran"
    exit 77
fi
$compiler "$source" -o program -L"$TOP_BUILDDIR/.libs" -lyoke
LD_LIBRARY_PATH=$TOP_BUILDDIR/.libs ./program "$@"
