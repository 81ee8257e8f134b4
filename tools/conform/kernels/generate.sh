#!/bin/sh
# Makes the .spv and .spvasm files here from their sources. They are kept in the repository, so
# that building yoke-conform needs no SPIR-V tools. CLANG and LLVM_SPIRV must be of one version.
set -eu
cd "$(dirname "$0")"
for name in churn place; do
    glslangValidator --quiet --target-env vulkan1.1 -o $name.spv $name.comp
    spirv-dis --no-indent -o $name.spvasm $name.spv
done
"${CLANG:-clang-15}" -c -x cl -cl-std=CL1.2 -O0 -target spir64 -emit-llvm -o all.bc all.cl
"${LLVM_SPIRV:-llvm-spirv-15}" --spirv-max-version=1.0 -o all.spv all.bc
rm all.bc
spirv-val all.spv
