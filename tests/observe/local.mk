EXTRA_DIST += tests/observe/tests.cmake

if BUILD_TESTS
check_PROGRAMS += tests/observe/trace
tests_observe_trace_SOURCES = tests/observe/trace.c tests/observe/scene.h
tests_observe_trace_CPPFLAGS = $(TEST_CPPFLAGS) -I$(top_srcdir)/tests/program
tests_observe_trace_CFLAGS = $(program_test_cflags)
tests_observe_trace_LDADD = $(TEST_LIBS) -lcjson

check_PROGRAMS += tests/observe/profile
tests_observe_profile_SOURCES = tests/observe/profile.c tests/observe/scene.h
tests_observe_profile_CPPFLAGS = $(TEST_CPPFLAGS) -I$(top_srcdir)/tests/program
tests_observe_profile_CFLAGS = $(program_test_cflags)
tests_observe_profile_LDADD = $(TEST_LIBS) -lcjson

check_PROGRAMS += tests/observe/files
tests_observe_files_SOURCES = tests/observe/files.c tests/observe/scene.h
tests_observe_files_CPPFLAGS = $(TEST_CPPFLAGS) -I$(top_srcdir)/tests/program
tests_observe_files_CFLAGS = $(program_test_cflags)
tests_observe_files_LDADD = $(TEST_LIBS) -lcjson
endif
