if(BUILD_CUDA)
  set(here ${BUILD}/tests/cuda)
  yoke_test(cuda-declarations COMMAND ${here}/test_declarations)
  yoke_test(cuda-formats LABELS core ENV CUDA_VISIBLE_DEVICES=-1 COMMAND ${here}/test_formats)
  yoke_test(cuda-c COMMAND ${here}/test_cuda_c)
  yoke_test(cuda-gpu-programs LABELS gpu
    COMMAND sh ${SRC}/tests/cuda/with-binaries.sh ${here}/test_gpu_programs)
  yoke_test(cuda-gpu-controls LABELS gpu COMMAND ${here}/test_gpu_controls)
  yoke_test(cuda-gpu-transfers LABELS gpu ENV PLUGIN=${BUILD}/plugins/.libs/cuda.so
    COMMAND ${here}/test_gpu_transfers)
  yoke_test(cuda-gpu-lost LABELS gpu COMMAND ${here}/test_gpu_lost)
endif()
