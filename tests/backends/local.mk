EXTRA_DIST += tests/backends/tests.cmake
