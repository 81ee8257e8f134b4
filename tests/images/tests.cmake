if(NOT BUILD_PYTHON)
  return()
endif()

# images_test(NAME OPTIONS FILE [LABELS ...]) runs a file of tests in a context with these options.
function(images_test name options file)
  yoke_test(images-${name} ${ARGN}
    ENV PYTHONPATH=${BUILD}/python PYTHONDONTWRITEBYTECODE=1
      "IMAGES_CONTEXT=${options}"
    COMMAND ${PYTHON} -m pytest -q --basetemp=temp ${SRC}/tests/images/${file})
endfunction()

if(BUILD_OPENCL)
  images_test(opencl "backend=opencl" test_opencl_c.py LABELS long)
  images_test(opencl-gpu "backend=opencl device=gpu" test_opencl_c.py LABELS gpu)
  if(BUILD_MOCK)
    images_test(model "backend=mock" test_model.py)
    images_test(mock "backend=mock" test_opencl_c.py LABELS long)
  endif()
endif()
if(BUILD_CUDA)
  images_test(cuda "backend=cuda" test_opencl_c.py LABELS gpu)
  images_test(cuda-c "backend=cuda" test_cuda_c.py LABELS gpu)
endif()
if(BUILD_SPIRV)
  images_test(glsl "backend=spirv device=cpu spirv.validate=on" test_glsl.py LABELS long)
  images_test(glsl-gpu "backend=spirv device=gpu" test_glsl.py LABELS gpu)
  images_test(spirv "backend=spirv device=cpu" test_opencl_c.py LABELS long)
  images_test(spirv-gpu "backend=spirv device=gpu" test_opencl_c.py LABELS gpu)
  set_tests_properties(images-glsl PROPERTIES FAIL_REGULAR_EXPRESSION "validation layer says")
endif()
