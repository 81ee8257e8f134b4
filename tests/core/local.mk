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
check_PROGRAMS += tests/core/sharing
tests_core_sharing_CPPFLAGS = $(TEST_CPPFLAGS)
tests_core_sharing_LDADD = $(TEST_LIBS)
check_PROGRAMS += tests/core/interrupts
tests_core_interrupts_CPPFLAGS = $(TEST_CPPFLAGS)
tests_core_interrupts_LDADD = $(TEST_LIBS)
check_PROGRAMS += tests/core/fast_path
tests_core_fast_path_CPPFLAGS = $(TEST_CPPFLAGS)
tests_core_fast_path_LDADD = $(TEST_LIBS)
check_PROGRAMS += tests/core/vendor
tests_core_vendor_CPPFLAGS = $(TEST_CPPFLAGS)
tests_core_vendor_LDADD = $(TEST_LIBS)
check_LTLIBRARIES += tests/core/knobs.la
tests_core_knobs_la_SOURCES = tests/core/knobs.c tests/core/knobs.h
tests_core_knobs_la_LDFLAGS = $(plugin_flags) -rpath $(plugindir)
endif
