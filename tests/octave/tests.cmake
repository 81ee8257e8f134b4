# The kernels are OpenCL C, which mock too runs through the opencl plugin.
if(BUILD_OCTAVE AND BUILD_OPENCL AND BUILD_MOCK)
  set(here ${SRC}/tests/octave)
  set(octave ${OCTAVE} --norc --no-history --quiet --path ${BUILD}/octave --path ${here})
  foreach(backend opencl mock)
    yoke_test(octave.${backend} ENV YOKE_BACKEND=${backend}
      COMMAND ${octave} ${here}/run_tests.m launches.tst buffers.tst structs.tst)
    yoke_test(octave.random-arrays-${backend} LABELS long ENV YOKE_BACKEND=${backend}
      COMMAND ${octave} ${here}/random_arrays.m 60)
  endforeach()
  yoke_test(octave.audit LABELS long COMMAND ${octave} ${here}/run_tests.m audit.tst)
  yoke_test(octave.arrays COMMAND ${octave} ${here}/run_tests.m arrays.tst)
  yoke_test(octave.builtins COMMAND ${octave} ${here}/run_tests.m builtins.tst)
  yoke_test(octave.context COMMAND ${octave} ${here}/run_tests.m context.tst)
  yoke_test(octave.session ENV YOKE_BACKEND=opencl COMMAND sh ${here}/session.sh ${octave})
  yoke_test(octave.install ENV YOKE_BACKEND=opencl COMMAND sh ${here}/install.sh ${OCTAVE})
  # It runs make in the build tree.
  set_tests_properties(octave.install PROPERTIES RUN_SERIAL ON)
endif()
