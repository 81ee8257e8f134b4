EXTRA_DIST += tests/cuda/tests.cmake
