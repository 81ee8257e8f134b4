if(BUILD_PYTHON AND BUILD_MOCK AND BUILD_OPENCL)
  set(python_env PYTHONPATH=${BUILD}/python PYTHONDONTWRITEBYTECODE=1)
  set(pytest ${PYTHON} -m pytest -q --basetemp=temp)
  yoke_test(python ENV ${python_env}
    COMMAND ${pytest} ${SRC}/tests/python --ignore=${SRC}/tests/python/test_cuda.py
      --ignore-glob=*/test_array*.py)
  file(GLOB array_tests ${SRC}/tests/python/test_array*.py)
  yoke_test(python_array ENV ${python_env} SAMPLE=20
    COMMAND ${pytest} ${array_tests} -k "not example")
  # Another sample on each backend. SEEDS=20 SAMPLE=1 tries every function twenty times.
  yoke_test(python_array_opencl LABELS long TIMEOUT 900
    ENV ${python_env} YOKE_TEST_BACKEND=opencl FIRST_SEED=1 COMMAND ${pytest} ${array_tests})
  yoke_test(python_wheel LABELS long TIMEOUT 600 COMMAND sh ${SRC}/tests/python/wheel.sh ${PYTHON})
  if(BUILD_CUDA)
    yoke_test(python_cuda LABELS gpu ENV ${python_env} YOKE_TEST_BACKEND=cuda
      COMMAND sh ${SRC}/tests/python/on-gpu.sh ${pytest} ${SRC}/tests/python -k "not million")
  endif()
endif()
