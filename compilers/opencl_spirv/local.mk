noinst_LTLIBRARIES += compilers/opencl_spirv/libopencl_spirv.la
compilers_opencl_spirv_libopencl_spirv_la_SOURCES = compilers/opencl_spirv/compile.c \
	compilers/opencl_spirv/mend.c compilers/opencl_spirv/mend.h \
	compilers/opencl_spirv/opencl_spirv.h compilers/opencl_spirv/service.c \
	compilers/opencl_spirv/service.h compilers/opencl_spirv/tools.c
opencl_spirv_libs = compilers/opencl_spirv/libopencl_spirv.la compilers/clang/libclang.la \
	compilers/opencl_text/libopencl_text.la \
	compilers/libtools.la compilers/libcompiler.la
