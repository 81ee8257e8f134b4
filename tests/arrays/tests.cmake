# Each new expression costs a build of about half a second on PoCL, so most groups are `long`.
# The opencl backend runs the kernels that are shaped for a CPU, and mock those for a GPU.
set(suite ${BUILD}/tests/arrays/suite)

if(BUILD_OPENCL)
  yoke_test(arrays-opencl COMMAND ${suite} "backend=opencl, device=cpu" errors laziness)
  yoke_test(arrays-opencl-gpu LABELS gpu COMMAND ${suite} "backend=opencl, device=gpu")
  if(BUILD_MOCK)
    yoke_test(arrays-mock COMMAND ${suite} "backend=mock" laziness)
  endif()
endif()
if(BUILD_CUDA)
  yoke_test(arrays-cuda LABELS gpu COMMAND ${suite} "backend=cuda")
  yoke_test(arrays-cuda-huge LABELS gpu COMMAND ${suite} "backend=cuda" huge)
endif()
