if(BUILD_OPENCL)
  yoke_test(install-tarball LABELS long TIMEOUT 600 COMMAND bash ${SRC}/tests/install/tarball.sh)
endif()
