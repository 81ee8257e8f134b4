set(suite ${BUILD}/tests/backends/suite)

if(BUILD_OPENCL)
  yoke_test(backends-opencl COMMAND ${suite} "backend=opencl, device=cpu")
  yoke_test(backends-opencl-copying ENV YOKE_OPENCL_ZERO_COPY=off
    COMMAND ${suite} "backend=opencl, device=cpu")
  yoke_test(backends-opencl-gpu LABELS gpu COMMAND ${suite} "backend=opencl, device=gpu")
  yoke_test(backends-relay ENV YOKE_MOCK_DEVICES=2 YOKE_SPIRV_VALIDATE=on
    COMMAND ${suite} "backend=opencl, device=cpu" relay)
  if(BUILD_MOCK)
    yoke_test(backends-mock COMMAND ${suite} "backend=mock, mock.seed=1")
  endif()
endif()
if(BUILD_SPIRV)
  yoke_test(backends-spirv ENV YOKE_SPIRV_VALIDATE=on COMMAND ${suite} "backend=spirv, device=cpu")
  yoke_test(backends-spirv-copying ENV YOKE_SPIRV_VALIDATE=on YOKE_SPIRV_ZERO_COPY=off
    COMMAND ${suite} "backend=spirv, device=cpu")
  yoke_test(backends-spirv-gpu LABELS gpu COMMAND ${suite} "backend=spirv, device=gpu")
endif()
if(BUILD_CUDA)
  yoke_test(backends-cuda LABELS gpu COMMAND ${suite} "backend=cuda")
  yoke_test(backends-relay-gpu LABELS gpu COMMAND ${suite} "backend=cuda" relay)
endif()
