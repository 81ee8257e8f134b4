EXTRA_DIST += tests/mock/tests.cmake
