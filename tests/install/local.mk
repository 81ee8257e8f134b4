EXTRA_DIST += tests/install/tests.cmake
