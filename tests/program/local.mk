EXTRA_DIST += tests/program/tests.cmake tests/program/fixture.h

# cmocka hands every test a state that these do not use.
program_test_cflags = $(AM_CFLAGS) -Wno-unused-parameter

if BUILD_TESTS
check_LTLIBRARIES += tests/program/paper.la
tests_program_paper_la_SOURCES = tests/program/paper.c
# Without -rpath, libtool would make no shared module of what is not installed.
tests_program_paper_la_LDFLAGS = $(plugin_flags) -rpath $(plugindir)

check_PROGRAMS += tests/program/sources tests/program/builds tests/program/cache tests/program/functions
tests_program_sources_CPPFLAGS = $(TEST_CPPFLAGS)
tests_program_sources_CFLAGS = $(program_test_cflags)
tests_program_sources_LDADD = $(TEST_LIBS)
tests_program_builds_CPPFLAGS = $(TEST_CPPFLAGS)
tests_program_builds_CFLAGS = $(program_test_cflags)
tests_program_builds_LDADD = $(TEST_LIBS)
tests_program_cache_CPPFLAGS = $(TEST_CPPFLAGS)
tests_program_cache_CFLAGS = $(program_test_cflags)
tests_program_cache_LDADD = $(TEST_LIBS)
tests_program_functions_CPPFLAGS = $(TEST_CPPFLAGS)
tests_program_functions_CFLAGS = $(program_test_cflags)
tests_program_functions_LDADD = $(TEST_LIBS)
endif
