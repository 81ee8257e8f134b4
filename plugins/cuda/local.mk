pkginclude_HEADERS += include/yoke/cuda.h

if BUILD_CUDA
# What needs no driver stands apart, so that tests can link it.
noinst_LTLIBRARIES += plugins/cuda/libnative.la
plugins_cuda_libnative_la_SOURCES = \
	plugins/cuda/binary.c plugins/cuda/binary.h plugins/cuda/jit_options.c
plugins_cuda_libnative_la_LIBADD = compilers/nvrtc/libnvrtc_compiler.la \
	compilers/opencl_ptx/libopencl_ptx.la compilers/clang/libclang.la compilers/cpp/libcpp.la \
	compilers/opencl_text/libopencl_text.la \
	compilers/libtools.la compilers/libcompiler.la common/libcommon.la

# Tests and benchmarks call the driver through it too.
noinst_LTLIBRARIES += plugins/cuda/libdriver.la
plugins_cuda_libdriver_la_SOURCES = plugins/cuda/api.h plugins/cuda/driver.c plugins/cuda/driver.h
plugins_cuda_libdriver_la_LIBADD = -ldl

plugin_LTLIBRARIES += plugins/cuda.la
plugins_cuda_la_SOURCES = \
	plugins/cuda/attribute.c plugins/cuda/attribute_names.h plugins/cuda/compile.c \
	plugins/cuda/cooperation.c plugins/cuda/cooperation.h \
	plugins/cuda/device.c plugins/cuda/device.h plugins/cuda/grid.c plugins/cuda/grid.h \
	plugins/cuda/image.c plugins/cuda/image.h \
	plugins/cuda/fence.c plugins/cuda/jit.c plugins/cuda/jit.h plugins/cuda/launch.c \
	plugins/cuda/memory.c plugins/cuda/plugin.c plugins/cuda/program.c plugins/cuda/queue.c \
	plugins/cuda/rect.c plugins/cuda/matmul.c \
	plugins/cuda/transfer.c
plugins_cuda_la_LIBADD = plugins/cuda/libnative.la plugins/cuda/libdriver.la
plugins_cuda_la_LDFLAGS = $(plugin_flags)
endif
