if(BUILD_CUDA AND BUILD_PYTHON)
  set(clc_env PYTHONPATH=${BUILD}/python PYTHONDONTWRITEBYTECODE=1)
  set(clc_pytest ${PYTHON} -m pytest -q -rs --basetemp=temp -p no:cacheprovider)
  foreach(part builtins cuda_c jumps signatures messages tools)
    yoke_test(clc-${part} ENV ${clc_env} COMMAND ${clc_pytest} ${SRC}/tests/clc/test_${part}.py)
  endforeach()
  set(clc_with sh ${SRC}/tests/clc/with-clang.sh)
  set(clc_files ${SRC}/tests/clc/test_signatures.py ${SRC}/tests/clc/test_messages.py)
  yoke_test(clc-oldest-clang LABELS long ENV ${clc_env}
    COMMAND ${clc_with} 14 ${clc_pytest} ${clc_files})
  yoke_test(clc-newest-clang LABELS long ENV ${clc_env}
    COMMAND ${clc_with} "23 22 21 20" ${clc_pytest} ${clc_files} ${SRC}/tests/clc/test_builtins.py)
  foreach(part maths values)
    yoke_test(clc-gpu-${part} LABELS gpu ENV ${clc_env}
      COMMAND sh ${SRC}/tests/python/on-gpu.sh ${clc_pytest} ${SRC}/tests/clc/test_${part}.py)
  endforeach()
  yoke_test(clc-gpu-generated LABELS gpu ENV ${clc_env} YOKE_TEST_BACKEND=cuda YOKE_DEVICE=gpu SEEDS=0-11
    COMMAND sh ${SRC}/tests/python/on-gpu.sh ${clc_pytest} ${SRC}/tests/vulkan/test_generated.py)
endif()
