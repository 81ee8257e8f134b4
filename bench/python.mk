# The benchmarks that run from Python, beside CuPy and PyOpenCL.
python_benchmarks = bench/launch.py bench/loops.py bench/transfers.py bench/streaming.py
EXTRA_DIST += bench/harness.py $(python_benchmarks)

if BUILD_PYTHON
noinst_LTLIBRARIES += bench/raw_loop.la
# Without -rpath, libtool would make no shared object of a library that is not installed.
bench_raw_loop_la_LDFLAGS = -module -avoid-version -shared -rpath $(libdir)

PHONY += bench-python
bench-python: all
	@for file in $(python_benchmarks); do \
		PYTHONPATH=python "$(PYTHON)" -B "$(top_srcdir)/$$file" || exit; \
	done
endif
