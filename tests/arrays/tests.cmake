# Each new expression costs a build of up to a second on PoCL, so most groups are `long`.
# The opencl and cpu backends run the kernels that are shaped for a CPU, and the others a GPU's.
set(suite ${BUILD}/tests/arrays/suite)

if(BUILD_OPENCL)
  set(pocl "backend=opencl, device=cpu")
  yoke_test(arrays-opencl COMMAND ${suite} ${pocl} errors laziness indexing)
  yoke_test(arrays-opencl-more LABELS long
    COMMAND ${suite} ${pocl} elementwise reductions products ordering generators)
  yoke_test(arrays-clblast LABELS long ENV LIBRARY=CLBlast FILTER=*library
    COMMAND ${suite} "${pocl}, opencl.clblast=on" products)
  yoke_test(arrays-opencl-gpu LABELS gpu
    COMMAND ${suite} "backend=opencl, device=gpu, opencl.clblast=off")
  if(BUILD_MOCK)
    yoke_test(arrays-mock COMMAND ${suite} "backend=mock" laziness)
    yoke_test(arrays-mock-more LABELS long COMMAND ${suite} "backend=mock" reductions ordering faults)
  endif()
endif()
if(BUILD_CUDA)
  yoke_test(arrays-cuda LABELS gpu ENV LIBRARY=cuBLAS COMMAND ${suite} "backend=cuda")
  yoke_test(arrays-cuda-huge LABELS gpu COMMAND ${suite} "backend=cuda" huge)
endif()
