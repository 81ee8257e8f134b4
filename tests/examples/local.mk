EXTRA_DIST += tests/examples/tests.cmake
