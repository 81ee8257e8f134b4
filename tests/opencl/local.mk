EXTRA_DIST += tests/opencl/tests.cmake tests/opencl/shared.h tests/opencl/il.cl \
	tests/opencl/test_source.py tests/opencl/with-modules.sh

if BUILD_OPENCL
if BUILD_TESTS
check_PROGRAMS += tests/opencl/test_backend tests/opencl/test_build tests/opencl/test_il \
	tests/opencl/test_run tests/opencl/test_share
tests_opencl_test_backend_CPPFLAGS = $(TEST_CPPFLAGS)
tests_opencl_test_backend_LDADD = $(TEST_LIBS)
tests_opencl_test_build_CPPFLAGS = $(TEST_CPPFLAGS)
tests_opencl_test_build_LDADD = $(TEST_LIBS)
tests_opencl_test_il_CPPFLAGS = $(TEST_CPPFLAGS)
tests_opencl_test_il_LDADD = $(TEST_LIBS)
tests_opencl_test_run_CPPFLAGS = $(TEST_CPPFLAGS)
tests_opencl_test_run_LDADD = $(TEST_LIBS)
tests_opencl_test_share_CPPFLAGS = $(TEST_CPPFLAGS) $(OPENCL_CFLAGS) $(CLBLAST_CFLAGS)
tests_opencl_test_share_LDADD = $(TEST_LIBS) $(CLBLAST_LIBS) $(OPENCL_LIBS)
endif
endif
