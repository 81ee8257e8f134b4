if(BUILD_OPENCL)
  yoke_test(install-tarball LABELS slow TIMEOUT 600 COMMAND bash ${SRC}/tests/install/tarball.sh)
endif()
