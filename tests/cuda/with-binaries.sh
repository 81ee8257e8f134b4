#!/bin/sh
# Runs a command, after compiling binary.cu into the current folder if nvcc is there to do it.
set -e
PATH=$PATH:${CUDA_HOME:-/usr/local/cuda}/bin
if command -v nvcc >/dev/null && command -v nvidia-smi >/dev/null; then
    nvcc -arch=native -cubin -o binary.cubin "$(dirname "$0")/binary.cu"
    nvcc -arch=native -fatbin -o binary.fatbin "$(dirname "$0")/binary.cu"
fi
exec "$@"
