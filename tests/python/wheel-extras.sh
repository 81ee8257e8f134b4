#!/bin/sh
# Usage: wheel-extras.sh WHEEL [PYTHON]
# Installs a wheel from scripts/wheel with the extra `cpu`, which is a download of 100 MB, and runs a
# kernel and array code with an empty PATH, no OpenCL or Vulkan driver, and not as root. Then, if
# Mesa's lavapipe is installed, runs OpenCL C on it with that extra's clang.
set -eu
wheel=$(realpath "$1")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
chmod 777 .
"${2:-python3}" -m venv venv
bare() {
    user=
    [ "$(id -u)" != 0 ] || user="setpriv --reuid=65534 --regid=65534 --clear-groups"
    $user env -i PATH= HOME="$scratch" OCL_ICD_VENDORS=/nonexistent VK_DRIVER_FILES=/nonexistent \
        CUDA_VISIBLE_DEVICES= "$@"
}

venv/bin/pip install --quiet "$wheel"
bare venv/bin/python -c 'import yoke; yoke.Context()' 2>&1 | grep -F "pip install 'pyyoke[cpu]'"

venv/bin/pip install --quiet --no-compile "${wheel}[cpu]"
bare venv/bin/yoke-info | grep cpu
bare venv/bin/python - <<'END'
import yoke, yoke.array as xp

source = "__global__ void square(float *x) { x[threadIdx.x] *= x[threadIdx.x]; }"
x = xp.arange(4, dtype=xp.float32)
yoke.program(source, language="cuda").square(x, grid=1, block=4)
assert float(xp.sum(xp.sqrt(x) + x)) == 20
assert xp.sort(-x).tolist() == [-9, -4, -1, 0]
END

set -- /usr/share/vulkan/icd.d/lvp_icd*.json
if [ -e "$1" ]; then
    bare VK_DRIVER_FILES="$1" YOKE_BACKEND=spirv venv/bin/python - <<'END'
import numpy as np, yoke

x = np.arange(4, dtype="f4")
source = "kernel void k(global float *x) { x[get_global_id(0)] = exp(x[get_global_id(0)]); }"
yoke.program(source).k(x, size=4)
assert np.allclose(x, np.exp(np.arange(4)))
END
else
    echo "skipped OpenCL C on spirv: install mesa-vulkan-drivers"
fi
echo "The wheel works with the extra cpu."
