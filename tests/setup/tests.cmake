foreach(name devices layers plugins settings shipped)
  yoke_test(setup-${name} LABELS core COMMAND ${BUILD}/tests/setup/${name})
endforeach()
yoke_test(setup-install-conf COMMAND sh ${SRC}/tests/setup/install-conf.sh)
