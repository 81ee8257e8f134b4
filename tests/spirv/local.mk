EXTRA_DIST += tests/spirv/tests.cmake tests/spirv/shaders.h

if BUILD_SPIRV
if BUILD_TESTS
check_PROGRAMS += tests/spirv/absent tests/spirv/build tests/spirv/direct tests/spirv/run \
	tests/spirv/printing tests/spirv/signature
tests_spirv_absent_CPPFLAGS = $(TEST_CPPFLAGS)
tests_spirv_absent_LDADD = $(TEST_LIBS)
tests_spirv_build_CPPFLAGS = $(TEST_CPPFLAGS)
tests_spirv_build_LDADD = $(TEST_LIBS)
tests_spirv_direct_CPPFLAGS = $(TEST_CPPFLAGS)
tests_spirv_direct_LDADD = $(TEST_LIBS) -ldl
tests_spirv_printing_CPPFLAGS = $(TEST_CPPFLAGS)
tests_spirv_printing_LDADD = $(TEST_LIBS)
tests_spirv_run_CPPFLAGS = $(TEST_CPPFLAGS)
tests_spirv_run_LDADD = $(TEST_LIBS)
tests_spirv_signature_CPPFLAGS = $(TEST_CPPFLAGS)
tests_spirv_signature_LDADD = $(TEST_LIBS)
endif
endif
