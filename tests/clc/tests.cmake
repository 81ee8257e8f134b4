if(BUILD_CUDA AND BUILD_PYTHON)
  set(clc_env PYTHONPATH=${BUILD}/python PYTHONDONTWRITEBYTECODE=1)
  set(clc_pytest ${PYTHON} -m pytest -q -rs --basetemp=temp -p no:cacheprovider)
  foreach(part builtins signatures messages tools)
    yoke_test(clc-${part} ENV ${clc_env} COMMAND ${clc_pytest} ${SRC}/tests/clc/test_${part}.py)
  endforeach()
  yoke_test(clc-gpu-values LABELS gpu ENV ${clc_env}
    COMMAND sh ${SRC}/tests/python/on-gpu.sh ${clc_pytest} ${SRC}/tests/clc/test_values.py)
endif()
