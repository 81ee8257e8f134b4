EXTRA_DIST += tests/octave/tests.cmake
