EXTRA_DIST += tests/program/tests.cmake
