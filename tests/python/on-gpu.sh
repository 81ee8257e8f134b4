#!/bin/sh
# Usage: on-gpu.sh PYTHON ARGUMENTS...
# Runs the command if the cuda backend has a device, and else skips with its reason.
"$1" -c '
import sys, yoke
cuda = next(backend for backend in yoke.backends() if backend.name == "cuda")
if not cuda.device_count:
    print("skipped:", cuda.problem)
    sys.exit(77)
' && exec "$@"
