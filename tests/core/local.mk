EXTRA_DIST += tests/core/tests.cmake
