EXTRA_DIST += tests/clc/tests.cmake

if BUILD_CUDA
check_PROGRAMS += tests/clc/to_ptx
tests_clc_to_ptx_CPPFLAGS = $(AM_CPPFLAGS) -I$(top_srcdir)/plugins/cuda
tests_clc_to_ptx_LDADD = plugins/cuda/clc/libclc_route.la
endif
