EXTRA_DIST += tests/arrays/tests.cmake

if BUILD_TESTS
check_PROGRAMS += tests/arrays/suite
tests_arrays_suite_SOURCES = \
	tests/arrays/elementwise.c tests/arrays/errors.c tests/arrays/faults.c \
	tests/arrays/generators.c tests/arrays/huge.c \
	tests/arrays/indexing.c tests/arrays/laziness.c tests/arrays/ordering.c \
	tests/arrays/products.c \
	tests/arrays/reductions.c tests/arrays/suite.c tests/arrays/suite.h
tests_arrays_suite_CPPFLAGS = $(TEST_CPPFLAGS)
tests_arrays_suite_LDADD = $(TEST_LIBS)
endif
