#!/bin/sh
# Usage: with-modules.sh COMMAND...
# Compiles il.cl into Kernel SPIR-V modules in the current folder, then runs the command.
set -eu

for version in 15 16 17 18 19 20 none; do
    command -v "clang-$version" >/dev/null && command -v "llvm-spirv-$version" >/dev/null && break
done
if [ "$version" = none ]; then
    echo "skipped: making Kernel SPIR-V needs clang-N and llvm-spirv-N"
    exit 77
fi

module() {
    name=$1
    shift
    "clang-$version" -c -O2 -emit-llvm -cl-std=CL1.2 "$@" "$(dirname "$0")/il.cl" -o "$name.bc"
    "llvm-spirv-$version" "$name.bc" -o "$name.spv"
}
module named -target spir64 -fno-discard-value-names
module wide -target spir64 -DWIDE
module narrow-pointers -target spir
exec "$@"
