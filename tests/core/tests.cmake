if(BUILD_MOCK)
  foreach(name property arguments layouts tuning lifetime queues graphs scaling sharing interrupts fast_path vendor
      blocks transfers native guest)
    yoke_test(core-${name} LABELS core COMMAND ${BUILD}/tests/core/${name})
  endforeach()
  yoke_test(core-cooperation LABELS core COMMAND ${BUILD}/tests/core/cooperation)
  yoke_test(core-small_floats LABELS core COMMAND ${BUILD}/tests/core/small_floats)
endif()

yoke_test(core-lock_rules COMMAND ${BUILD}/tests/core/lock_rules)
yoke_test(core-layers ENV CC=${CC} COMMAND sh ${SRC}/tests/core/layers.sh)
