EXTRA_DIST += tests/reliability/tests.cmake
