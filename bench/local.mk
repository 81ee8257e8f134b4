# `make bench-programs` builds the benchmarks in C; `make bench` runs them and those in Python.
bench_programs = bench/growth bench/scale bench/cache
bench_harness = bench/harness.c bench/harness.h
bench_libs = libyoke.la -lm

bench_growth_SOURCES = bench/growth.c $(bench_harness)
bench_growth_LDADD = $(bench_libs)
bench_scale_SOURCES = bench/scale.c $(bench_harness)
bench_scale_LDADD = $(bench_libs)
bench_cache_SOURCES = bench/cache.c $(bench_harness)
bench_cache_LDADD = $(bench_libs)

if BUILD_OPENCL
bench_programs += bench/opencl
bench_opencl_SOURCES = bench/opencl.c $(bench_harness)
bench_opencl_CPPFLAGS = $(AM_CPPFLAGS) $(OPENCL_CFLAGS) -DEXAMPLES='"$(abs_top_srcdir)/examples"'
bench_opencl_LDADD = $(bench_libs) $(OPENCL_LIBS)
endif

if BUILD_CUDA
bench_programs += bench/launch bench/loop bench/copy bench/transfer bench/floors
bench_raw_cuda = $(bench_harness) bench/raw_cuda.h
bench_launch_SOURCES = bench/launch.c $(bench_raw_cuda)
bench_launch_LDADD = $(bench_libs) plugins/cuda/libdriver.la
bench_loop_SOURCES = bench/loop.c $(bench_raw_cuda)
bench_loop_LDADD = $(bench_libs) plugins/cuda/libdriver.la
bench_floors_SOURCES = bench/floors.c $(bench_raw_cuda)
bench_floors_LDADD = $(bench_libs) plugins/cuda/libdriver.la
bench_copy_SOURCES = bench/copy.c $(bench_raw_cuda)
bench_copy_LDADD = $(bench_libs) plugins/cuda/libdriver.la
bench_transfer_SOURCES = bench/transfer.c $(bench_raw_cuda)
bench_transfer_LDADD = $(bench_libs) plugins/cuda/libdriver.la
endif

include bench/spirv.mk
include bench/python.mk

EXTRA_PROGRAMS += $(bench_programs)
CLEANFILES += $(bench_programs)

PHONY += bench bench-programs
bench-programs: all
	$(MAKE) $(AM_MAKEFLAGS) $(bench_programs)

# One that fails does not stop the rest. They keep their kernels out of the user's cache.
bench: bench-programs
	@export XDG_CACHE_HOME='$(abs_builddir)/scratch/bench' PYTHONPATH='$(abs_builddir)/python'; \
	failed=; \
	for program in $(bench_programs); do \
	  echo; echo "== $$program"; ./$$program || failed="$$failed $$program"; \
	done; \
	for script in '$(srcdir)'/bench/*.py; do \
	  test $(build_python) = yes && test "$${script##*/}" != harness.py || continue; \
	  echo; echo "== $$script"; $(PYTHON) -B "$$script" || failed="$$failed $$script"; \
	done; \
	test -z "$$failed" || { echo "failed:$$failed" >&2; exit 1; }
