EXTRA_DIST += tests/setup/tests.cmake
