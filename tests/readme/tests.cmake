if(BUILD_PYTHON AND BUILD_TOOLS AND BUILD_OPENCL AND BUILD_MOCK)
  yoke_test(readme ENV PYTHONDONTWRITEBYTECODE=1
    COMMAND ${PYTHON} -m pytest -q -rs -p no:cacheprovider ${SRC}/tests/readme)
endif()
