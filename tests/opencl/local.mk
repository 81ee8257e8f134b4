EXTRA_DIST += tests/opencl/tests.cmake
