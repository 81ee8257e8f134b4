# Each new expression costs a build, so most groups are `long`. The opencl and cpu backends run the
# kernels that are shaped for a CPU, and the others those for a GPU.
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
endif()
if(BUILD_MOCK)
  yoke_test(arrays-errors LABELS core COMMAND ${suite} "backend=mock" errors)
endif()
if(BUILD_MOCK AND BUILD_CPU)
  set(mock "backend=mock, array_language=cuda")
  yoke_test(arrays-mock COMMAND ${suite} ${mock} laziness)
  yoke_test(arrays-mock-faults LABELS long COMMAND ${suite} ${mock} faults)
  yoke_test(arrays-sanitize LABELS long TIMEOUT 900 COMMAND ${suite} "${mock}, mock.sanitize=on")
endif()
if(BUILD_CPU)
  yoke_test(arrays-cpu LABELS long COMMAND ${suite} "backend=cpu" reductions generators)
endif()
if(BUILD_SPIRV)
  yoke_test(arrays-spirv LABELS long
    COMMAND ${suite} "backend=spirv, device=cpu" indexing generators laziness)
  yoke_test(arrays-spirv-gpu LABELS gpu COMMAND ${suite} "backend=spirv, device=gpu")
endif()
if(BUILD_CUDA)
  yoke_test(arrays-cuda LABELS gpu ENV LIBRARY=cuBLAS COMMAND ${suite} "backend=cuda")
  yoke_test(arrays-cuda-huge LABELS gpu COMMAND ${suite} "backend=cuda" huge)
endif()
