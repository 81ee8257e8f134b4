#!/usr/bin/env bash
# Builds the tarball of `make dist` out of its tree, installs it through DESTDIR, and uses that.
set -euxo pipefail
here=$PWD
prefix=$here/prefix

make -C "$TOP_BUILDDIR" distdir distdir="$here/dist" >dist.log
if [[ -e $TOP_SRCDIR/.git ]]; then
  forgotten=$(git -C "$TOP_SRCDIR" ls-files | grep -Ev '^\.(ci/|github/|gitignore)' |
    while read -r file; do [[ -e dist/$file ]] || echo "$file"; done)
  [[ -z $forgotten ]]
fi

mkdir build
cd build
if ../dist/configure --enable-opencl PKG_CONFIG_LIBDIR=/nowhere --enable-tests 2>refused.log >/dev/null; then
  echo "configure went on without what it was asked for" >&2
  exit 1
fi
grep -e '--enable-.* needs' refused.log
for static in --enable-static --disable-shared; do
  if ../dist/configure "$static" 2>refused.log >/dev/null; then exit 1; fi
  grep 'cannot be a static library' refused.log
done
../dist/configure --prefix="$prefix" CFLAGS=-O0 --enable-{opencl,tools} \
  --disable-{cuda,spirv,python,octave,examples,tests} | grep -E '^  opencl +yes'
make -j2 >make.log
make install DESTDIR="$here/stage" >install.log
[[ ! -e $prefix ]]
mv "$here/stage$prefix" "$prefix"

printf '[yoke]\nbackend = mock\n' >"$prefix/etc/yoke/yoke.conf"
make install >install.log
cd "$here"
rm -rf dist/core build/.libs build/plugins

export PKG_CONFIG_PATH=$prefix/lib/pkgconfig LD_LIBRARY_PATH=$prefix/lib
read -ra flags < <(pkg-config --cflags --libs yoke)
cc -std=c11 -Wall -Wextra -pedantic -Werror "$TOP_SRCDIR/tests/install/outside.c" "${flags[@]}" -o outside
[[ -f $(pkg-config --variable=plugindir yoke)/opencl.so ]]
[[ $(readelf -d outside) == *'[libyoke.so.1]'* ]]
# The edited yoke.conf has survived the second install, and chooses the backend.
[[ $(YOKE_TRACE=copies ./outside 2>&1) == *mock:0*'2 4 42' ]]
[[ $(YOKE_BACKEND=opencl ./outside) == '2 4 42' ]]

cmake -S "$TOP_SRCDIR/tests/languages" -B users -DCMAKE_PREFIX_PATH="$prefix" >cmake.log
cmake --build users -j2 >>cmake.log
users/classes
[[ $(users/heat "$TOP_SRCDIR/examples") == *right* ]]
[[ -f $prefix/share/doc/yoke/docs/c-api.md ]]
nm -D --defined-only "$prefix/lib/libyoke.so" | grep -o 'yoke_[a-z0-9_]*' | while read -r name; do
  grep -q "$name(" "$prefix/share/man/$(cut -d' ' -f2 "$prefix/share/man/man3/$name.3")"
done
