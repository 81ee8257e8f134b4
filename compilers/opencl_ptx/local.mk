EXTRA_DIST += compilers/opencl_ptx/builtins.cl compilers/opencl_ptx/images.cl
CLEANFILES += compilers/opencl_ptx/builtins.c compilers/opencl_ptx/images.c

if BUILD_CUDA
noinst_LTLIBRARIES += compilers/opencl_ptx/libopencl_ptx.la
compilers_opencl_ptx_libopencl_ptx_la_SOURCES = compilers/opencl_ptx/compile.c \
	compilers/opencl_ptx/entries.c compilers/opencl_ptx/mend.c compilers/opencl_ptx/opencl_ptx.h \
	compilers/opencl_ptx/printf.c compilers/opencl_ptx/rewrite.c compilers/opencl_ptx/steps.h \
	compilers/opencl_ptx/tools.c
nodist_compilers_opencl_ptx_libopencl_ptx_la_SOURCES = compilers/opencl_ptx/builtins.c \
	compilers/opencl_ptx/images.c
endif

compilers/opencl_ptx/builtins.c: $(srcdir)/compilers/opencl_ptx/builtins.cl $(shared_opencl_c)
	$(AM_V_GEN)name=opencl_ptx_builtins from=compilers/opencl_ptx/builtins.cl; $(embed_opencl_c)
compilers/opencl_ptx/images.c: $(srcdir)/compilers/opencl_ptx/images.cl
	$(AM_V_GEN)name=opencl_ptx_images from=compilers/opencl_ptx/images.cl; $(embed_opencl_c)
