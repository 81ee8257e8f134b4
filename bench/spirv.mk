if BUILD_SPIRV
bench_programs += bench/spirv
bench_spirv_SOURCES = bench/spirv.c $(bench_harness)
bench_spirv_LDADD = $(bench_libs)
endif
