if(NOT BUILD_SPIRV)
  return()
endif()

yoke_test(vulkan-passes COMMAND ${BUILD}/tests/vulkan/passes)

# vulkan_test(NAME FILE... [LABELS ...] [ENV ...])
function(vulkan_test name)
  cmake_parse_arguments(PARSE_ARGV 1 the "" "" "LABELS;ENV")
  list(TRANSFORM the_UNPARSED_ARGUMENTS PREPEND ${SRC}/tests/)
  set(python sh ${SRC}/tests/vulkan/with-device.sh ${PYTHON})
  if(the_LABELS STREQUAL gpu)
    list(APPEND the_ENV YOKE_DEVICE=gpu)
  else()
    list(APPEND the_ENV YOKE_DEVICE=cpu)
  endif()
  yoke_test(vulkan-${name} LABELS ${the_LABELS} TIMEOUT 900
    ENV PYTHONPATH=${BUILD}/python PYTHONDONTWRITEBYTECODE=1 YOKE_TEST_BACKEND=spirv ${the_ENV}
    COMMAND ${python} -m pytest -q -rs --basetemp=temp -p no:cacheprovider ${the_UNPARSED_ARGUMENTS})
endfunction()

if(BUILD_PYTHON)
  vulkan_test(kernels vulkan/test_kernels.py vulkan/test_vendor.py ENV YOKE_SPIRV_VALIDATE=on)
  vulkan_test(generated vulkan/test_generated.py)
  vulkan_test(generated-more vulkan/test_generated.py LABELS long ENV SEEDS=3-8)
  vulkan_test(built-ins clc/test_values.py clc/test_maths.py LABELS long)
  # Another sample than the other backends take. SAMPLE=1 tries every function.
  set(arrays python/test_array.py python/test_array_programs.py python/test_array_standard.py)
  vulkan_test(arrays python/test_array_standard.py LABELS long ENV FIRST_SEED=2 SAMPLE=40)
  vulkan_test(examples python/test_array_examples.py python/test_process.py::test_the_heat_example
    LABELS long)
  vulkan_test(gpu-arrays ${arrays} python/test_array_examples.py LABELS gpu)
  vulkan_test(gpu-special-values python/test_array_standard.py::test_special_values
    LABELS gpu ENV SAMPLE=1)
  vulkan_test(gpu-kernels vulkan/test_kernels.py vulkan/test_generated.py LABELS gpu ENV SEEDS=0-10)
  vulkan_test(gpu-built-ins clc/test_values.py clc/test_maths.py LABELS gpu)
endif()
