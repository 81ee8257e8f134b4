EXTRA_DIST += tests/spirv/tests.cmake
