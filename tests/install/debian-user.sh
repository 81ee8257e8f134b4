#!/usr/bin/env bash
# What debian.sh runs in the clean root: the README's programs, and a kernel on each backend.
set -euxo pipefail
cd "$(mktemp -d)"

# A block of the README that starts with a file's name becomes that file.
awk '/^```/ { inside = !inside; first = 1; file = $0 == "```octave" ? "readme.m" : ""; next }
     inside && first && /^(\/\/|#) [a-z_]+\.[a-z]+$/ { file = $2 }
     { first = 0 }
     file { print >file }' /usr/share/doc/yoke/README.md

read -ra flags < <(pkg-config --cflags --libs yoke)
cc saxpy.c "${flags[@]}" -o saxpy
[[ $(./saxpy) == 600 ]]
[[ $(python3 relax.py) == 25.0 ]]
[[ $(octave-cli --no-history --eval 'pkg load yoke; source readme.m') =~ 0\ +200\ +400\ +600 ]]

for backend in opencl spirv mock; do
  [[ $(YOKE_BACKEND=$backend ./saxpy) == 600 ]]
done
[[ $(YOKE_BACKEND=cpu python3 -c 'import yoke.array as xp; print(int(xp.sum(xp.arange(5))))') == 10 ]]
# There is no NVIDIA driver here, and only a plugin that has loaded can say so.
[[ $(YOKE_BACKEND=cuda ./saxpy 2>&1 || true) == *libcuda.so.1* ]]
python3 -m yoke info

[[ $(python3 -c 'import yoke; print(yoke.__file__)') == /usr/lib/python3/dist-packages/* ]]
set +x
mapfile -t files < <(dpkg-query -W -f '${Package}\n' '*yoke*' | xargs dpkg -L)
for file in "${files[@]}"; do
  if [[ $file == *.la || $(readelf -d "$file" 2>/dev/null || true) == *PATH\)* ]]; then
    echo "$file is libtool's, or has a RUNPATH" >&2
    exit 1
  fi
done
