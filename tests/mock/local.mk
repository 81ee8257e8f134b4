EXTRA_DIST += tests/mock/tests.cmake

if BUILD_MOCK
check_PROGRAMS += tests/mock/checks tests/mock/device tests/mock/opencl tests/mock/violations
endif
tests_mock_checks_SOURCES = tests/mock/checks.c tests/mock/bench.h
tests_mock_checks_CPPFLAGS = $(TEST_CPPFLAGS)
tests_mock_checks_LDADD = $(TEST_LIBS)
tests_mock_device_SOURCES = tests/mock/device.c tests/mock/bench.h
tests_mock_device_CPPFLAGS = $(TEST_CPPFLAGS)
tests_mock_device_LDADD = $(TEST_LIBS)
tests_mock_opencl_SOURCES = tests/mock/opencl.c tests/mock/bench.h
tests_mock_opencl_CPPFLAGS = $(TEST_CPPFLAGS)
tests_mock_opencl_LDADD = $(TEST_LIBS)
tests_mock_violations_SOURCES = tests/mock/violations.c tools/conform/host.c
tests_mock_violations_CPPFLAGS = $(TEST_CPPFLAGS) -I$(top_srcdir)/tools/conform
tests_mock_violations_LDADD = $(opencl_spirv_libs) common/libcommon.la $(TEST_LIBS) -ldl
