if(NOT BUILD_SPIRV)
  return()
endif()

# spirv_test(NAME PROGRAM [what yoke_test takes before COMMAND])
# A message of the validation layer that comes too late to fail a call is printed.
function(spirv_test name program)
  yoke_test(${name} ${ARGN} COMMAND ${BUILD}/tests/spirv/${program} ${BUILD}/plugins/.libs/spirv.so)
  set_tests_properties(${name} PROPERTIES FAIL_REGULAR_EXPRESSION "validation layer says")
endfunction()

spirv_test(spirv-absent absent)
foreach(program build signature run direct printing)
  spirv_test(spirv-${program} ${program} ENV YOKE_SPIRV_VALIDATE=on YOKE_DEVICE=cpu)
  spirv_test(spirv-gpu-${program} ${program} LABELS gpu ENV TEST_NEEDS_GPU=1)
endforeach()
foreach(program run direct)
  spirv_test(spirv-staged-${program} ${program}
    ENV YOKE_SPIRV_VALIDATE=on YOKE_DEVICE=cpu YOKE_SPIRV_ZERO_COPY=off)
endforeach()
