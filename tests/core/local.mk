EXTRA_DIST += tests/core/tests.cmake tests/core/kernels.h

if BUILD_TESTS
check_PROGRAMS += tests/core/property
tests_core_property_CPPFLAGS = $(TEST_CPPFLAGS)
tests_core_property_LDADD = $(TEST_LIBS)
check_PROGRAMS += tests/core/arguments
tests_core_arguments_CPPFLAGS = $(TEST_CPPFLAGS)
tests_core_arguments_LDADD = $(TEST_LIBS)
check_PROGRAMS += tests/core/lifetime
tests_core_lifetime_CPPFLAGS = $(TEST_CPPFLAGS)
tests_core_lifetime_LDADD = $(TEST_LIBS)
check_PROGRAMS += tests/core/queues
tests_core_queues_CPPFLAGS = $(TEST_CPPFLAGS)
tests_core_queues_LDADD = $(TEST_LIBS)
check_PROGRAMS += tests/core/graphs
tests_core_graphs_CPPFLAGS = $(TEST_CPPFLAGS)
tests_core_graphs_LDADD = $(TEST_LIBS)
check_PROGRAMS += tests/core/scaling
tests_core_scaling_CPPFLAGS = $(TEST_CPPFLAGS)
tests_core_scaling_LDADD = $(TEST_LIBS)
endif
