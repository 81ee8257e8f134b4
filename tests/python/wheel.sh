#!/bin/sh
# Usage: wheel.sh PYTHON
# Builds the wheel from Python's source distribution, and runs it in a new virtual environment.
set -eu
python=$1
if ! "$python" -c 'import build, pip' 2>/dev/null; then
    echo "skipped: $python lacks the modules build and pip"
    exit 77
fi

# setuptools writes in the tree that it packs, and this one may be read-only.
mkdir source
tar -C "$TOP_SRCDIR" --exclude='./.*' --exclude='./build*' --exclude=./_build --exclude=./_inst \
    --exclude=./scratch \
    --mode=u+w -cf - . | tar -C source -xf -
CFLAGS=-O0 "$python" -m build --outdir dist source >build.log 2>&1 || {
    cat build.log
    exit 1
}
rm -rf source

"$python" -m venv --without-pip venv
"$python" -m pip --python venv/bin/python install --quiet --no-compile dist/pyyoke-*.whl
unset PYTHONPATH LD_LIBRARY_PATH
venv/bin/python - <<'END'
import pathlib, sys
import numpy as np
import yoke, yoke.array

x = np.zeros(3, "i4")
yoke.Context().program("kernel void k(global int *x) { x[get_global_id(0)] = 7; }").k(x, size=3)
assert x.tolist() == [7, 7, 7]
assert (pathlib.Path(yoke.__file__).parent / "py.typed").exists()
assert {"cuda", "mock", "opencl"} <= {backend.name for backend in yoke.backends()}
loaded = pathlib.Path("/proc/self/maps").read_text().splitlines()
for name in ("libyoke", "libltdl", "libiniparser", "libxxhash", "libcjson", "yoke/opencl.so", "yoke/cuda.so"):
    places = [line for line in loaded if name in line]
    assert places and all(sys.prefix in line for line in places), (name, places)
END
venv/bin/yoke-info --version
venv/bin/python -m yoke run --help >/dev/null

# With the system's list of drivers hidden, one that is listed in the environment is found.
listed='import yoke; print(*(b.device_count > 0 for b in yoke.backends() if b.name == "opencl"))'
export OCL_ICD_VENDORS=/nonexistent
[ "$(venv/bin/python -c "$listed")" = False ]
mkdir -p venv/etc/OpenCL/vendors
echo libbroken.so >venv/etc/OpenCL/vendors/broken.icd
echo short >venv/lib/libbroken.so
venv/bin/yoke-info | grep 'driver libbroken.so does not load: .*too short'
cc -print-file-name="$(cat /etc/OpenCL/vendors/pocl.icd)" >venv/etc/OpenCL/vendors/pocl.icd
venv/bin/python -c 'import yoke; yoke.Context(backend="opencl").program("kernel void k() {}").k(size=1)'
rm -rf venv
