host_headers = \
	compilers/host/device/atomics.cuh \
	compilers/host/device/basics.cuh \
	compilers/host/device/bfloat.cuh \
	compilers/host/device/complex.cuh \
	compilers/host/device/device.cuh \
	compilers/host/device/fibers.cuh \
	compilers/host/device/floats.cuh \
	compilers/host/device/groups.cuh \
	compilers/host/device/half.cuh \
	compilers/host/device/hooks.cuh \
	compilers/host/device/integers.cuh \
	compilers/host/device/launch.cuh \
	compilers/host/device/library.cuh \
	compilers/host/device/maths.cuh \
	compilers/host/device/short_float.cuh \
	compilers/host/device/short_float_functions.cuh \
	compilers/host/device/special.cuh \
	compilers/host/device/standard.cuh \
	compilers/host/device/textures.cuh \
	compilers/host/device/threads.cuh \
	compilers/host/device/vectors.cuh \
	compilers/host/device/warps.cuh \
	compilers/host/include/c_library.cuh \
	compilers/host/include/cuda_bf16.cuh \
	compilers/host/include/cuda_fp16.cuh \
	compilers/host/include/stdint.cuh \
	compilers/host/include/macros.cuh \
	compilers/host/include/math_constants.cuh
EXTRA_DIST += compilers/host/embed.sh $(host_headers)
CLEANFILES += compilers/host/embedded.c

if BUILD_CPU
# It needs libcpp and libtools.
noinst_LTLIBRARIES += compilers/host/libhost.la
compilers_host_libhost_la_SOURCES = \
	compilers/host/abi.h compilers/host/compile.c compilers/host/host.h compilers/host/tools.c \
	compilers/host/headers.c compilers/host/headers.h \
	compilers/host/module.c compilers/host/module.h \
	compilers/host/options.c compilers/host/options.h \
	compilers/host/rewrite.c compilers/host/rewrite.h
nodist_compilers_host_libhost_la_SOURCES = compilers/host/embedded.c
endif

compilers/host/embedded.c: compilers/host/embed.sh compilers/host/abi.h $(host_headers)
	$(AM_V_GEN)$(MKDIR_P) compilers/host && \
	(cd $(srcdir) && $(SHELL) compilers/host/embed.sh compilers/host/abi.h $(host_headers)) \
	  >$@.tmp && mv $@.tmp $@
