# What can be learned of OpenCL C from its text.
noinst_LTLIBRARIES += compilers/opencl_text/libopencl_text.la
compilers_opencl_text_libopencl_text_la_SOURCES = \
	compilers/opencl_text/declarations.c compilers/opencl_text/declarations.h \
	compilers/opencl_text/quote.c compilers/opencl_text/quote.h \
	compilers/opencl_text/sizes.c compilers/opencl_text/sizes.h \
	compilers/opencl_text/traits.c compilers/opencl_text/traits.h
