EXTRA_DIST += tests/observe/tests.cmake
