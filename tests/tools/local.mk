EXTRA_DIST += tests/tools/tests.cmake
