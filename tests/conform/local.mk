EXTRA_DIST += tests/conform/tests.cmake
