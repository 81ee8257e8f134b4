EXTRA_DIST += tests/reliability/tests.cmake tests/reliability/workload.h

if BUILD_TESTS
check_PROGRAMS += tests/reliability/faults
tests_reliability_faults_CPPFLAGS = $(TEST_CPPFLAGS)
tests_reliability_faults_LDADD = $(TEST_LIBS)
check_PROGRAMS += tests/reliability/allocations
tests_reliability_allocations_CPPFLAGS = $(TEST_CPPFLAGS)
tests_reliability_allocations_LDADD = $(TEST_LIBS) -ldl
check_PROGRAMS += tests/reliability/threads
tests_reliability_threads_CPPFLAGS = $(TEST_CPPFLAGS)
tests_reliability_threads_LDADD = $(TEST_LIBS)
check_PROGRAMS += tests/reliability/random
tests_reliability_random_CPPFLAGS = $(TEST_CPPFLAGS)
tests_reliability_random_LDADD = $(TEST_LIBS)
endif
