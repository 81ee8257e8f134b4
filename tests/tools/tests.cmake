if(BUILD_TOOLS AND BUILD_MOCK AND BUILD_OPENCL)
  set(pytest ${PYTHON} -B -m pytest -q -p no:cacheprovider --basetemp=work)
  yoke_test(tools-info ENV YOKE_BACKEND=mock COMMAND ${pytest} ${SRC}/tests/tools/test_info.py)
  yoke_test(tools-run ENV YOKE_BACKEND=opencl COMMAND ${pytest} ${SRC}/tests/tools/test_run.py)
  yoke_test(tools-limits ENV YOKE_BACKEND=mock "CC=${CC}"
    COMMAND ${pytest} ${SRC}/tests/tools/test_limits.py)
endif()
