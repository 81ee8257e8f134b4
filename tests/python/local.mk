EXTRA_DIST += tests/python/tests.cmake
