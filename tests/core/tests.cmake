if(BUILD_MOCK)
  foreach(name property arguments layouts lifetime queues graphs scaling sharing interrupts fast_path vendor)
    yoke_test(core-${name} LABELS core COMMAND ${BUILD}/tests/core/${name})
  endforeach()
endif()

yoke_test(core-lock_rules COMMAND ${BUILD}/tests/core/lock_rules)
yoke_test(core-layers ENV CC=${CC} COMMAND sh ${SRC}/tests/core/layers.sh)
