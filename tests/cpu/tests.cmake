# cpu_test(NAME SETTINGS FILES [LABELS ...]): SETTINGS is JSON, and FILES a list of test_FILE.py.
function(cpu_test name settings files)
  set(python ${PYTHON})
  if(settings MATCHES cuda)
    set(python sh ${SRC}/tests/python/on-gpu.sh ${PYTHON})
  endif()
  list(TRANSFORM files REPLACE ".+" "${SRC}/tests/cpu/test_\\0.py")
  yoke_test(${name} ${ARGN}
    ENV PYTHONPATH=${BUILD}/python PYTHONDONTWRITEBYTECODE=1 "YOKE_TEST_SETTINGS=${settings}"
    COMMAND ${python} -m pytest -q --basetemp=temp ${files})
endfunction()

if(BUILD_PYTHON AND BUILD_CPU AND BUILD_MOCK AND BUILD_OPENCL)
  set(clang [["cpu": {"compiler": "clang++"}]])
  set(sanitized [["backend": "mock", "mock": {"sanitize": true}]])
  cpu_test(cpu [[{"backend": "cpu"}]] "language;functions;backend")
  cpu_test(cpu-sanitize "{${sanitized}}" "language;sanitize")
  cpu_test(examples-sanitize "{${sanitized}}" "examples" LABELS long)
  cpu_test(cpu-mock [[{"backend": "mock"}]] "language" LABELS long)
  cpu_test(cpu-clang "{\"backend\": \"cpu\", ${clang}}" "language;functions;backend" LABELS long)
  cpu_test(cpu-clang-sanitize "{${sanitized}, ${clang}}" "language;sanitize" LABELS long)
  if(BUILD_CUDA)
    cpu_test(cpu-beside-gpu [[{"backend": "cuda"}]] "language;functions" LABELS gpu)
  endif()
endif()

if(BUILD_CPU AND BUILD_MOCK)
  yoke_test(example-testing-ctest LABELS long COMMAND sh ${SRC}/tests/cpu/with-ctest.sh)
  if(BUILD_PYTHON)
    yoke_test(example-testing-pytest
      ENV PYTHONPATH=${BUILD}/python PYTHONDONTWRITEBYTECODE=1 YOKE_BACKEND=mock YOKE_MOCK_SANITIZE=on
      COMMAND ${PYTHON} -m pytest -q ${SRC}/examples/testing)
  endif()
endif()
