EXTRA_DIST += tests/observe/tests.cmake tests/observe/scene.h

if BUILD_TESTS
check_PROGRAMS += tests/observe/trace tests/observe/profile tests/observe/files
tests_observe_trace_CPPFLAGS = $(TEST_CPPFLAGS) -I$(top_srcdir)/tests/program
tests_observe_trace_CFLAGS = $(program_test_cflags)
tests_observe_trace_LDADD = $(TEST_LIBS) -lcjson
tests_observe_profile_CPPFLAGS = $(TEST_CPPFLAGS) -I$(top_srcdir)/tests/program
tests_observe_profile_CFLAGS = $(program_test_cflags)
tests_observe_profile_LDADD = $(TEST_LIBS) -lcjson
tests_observe_files_CPPFLAGS = $(TEST_CPPFLAGS) -I$(top_srcdir)/tests/program
tests_observe_files_CFLAGS = $(program_test_cflags)
tests_observe_files_LDADD = $(TEST_LIBS) -lcjson
endif
