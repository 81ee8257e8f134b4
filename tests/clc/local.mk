EXTRA_DIST += tests/clc/tests.cmake
