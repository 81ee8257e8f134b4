# The benchmarks that run from Python, beside CuPy and PyOpenCL.
python_benchmarks = bench/tuning.py \
	bench/launch.py bench/loops.py bench/transfers.py bench/streaming.py \
	bench/kernels.py bench/cpu.py bench/timing.py bench/arrays.py bench/real_loops.py bench/textures.py
EXTRA_DIST += bench/harness.py bench/kernels.cl bench/kernels.cu $(python_benchmarks)

if BUILD_PYTHON
noinst_LTLIBRARIES += bench/raw_loop.la
# Without -rpath, libtool would make no shared object of a library that is not installed.
bench_raw_loop_la_LDFLAGS = -module -avoid-version -shared -rpath $(libdir)
endif
