EXTRA_DIST += tests/backends/tests.cmake tests/backends/kernels/suite.cl \
	tests/backends/kernels/affine.comp tests/backends/kernels/grid.comp \
	tests/backends/kernels/totals.comp tests/backends/kernels/values.comp

check_PROGRAMS += tests/backends/suite
tests_backends_suite_CPPFLAGS = $(TEST_CPPFLAGS)
tests_backends_suite_LDADD = $(TEST_LIBS)
tests_backends_suite_SOURCES = tests/backends/suite.c tests/backends/suite.h \
	tests/backends/buffers.c tests/backends/launches.c tests/backends/queues.c tests/backends/relay.c
