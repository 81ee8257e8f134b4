#!/bin/sh
# Usage: with-device.sh PYTHON ARGUMENTS...
# Runs the command if Vulkan has the device that YOKE_DEVICE names, and that takes OpenCL C.
"$1" -c '
import sys, yoke
try:
    if "opencl" not in yoke.Context(backend="spirv").device.languages:
        print("skipped: the spirv backend lacks the tools for OpenCL C; see yoke-info")
        sys.exit(77)
except yoke.Error as error:
    print("skipped:", error)
    sys.exit(77)
' && exec "$@"
