pkginclude_HEADERS += include/yoke/cuda.h

if BUILD_CUDA
# What needs no driver stands apart, so that tests can link it.
noinst_LTLIBRARIES += plugins/cuda/libnative.la
plugins_cuda_libnative_la_SOURCES = \
	plugins/cuda/api.h plugins/cuda/blob.c plugins/cuda/blob.h plugins/cuda/dwarf.c \
	plugins/cuda/image.c plugins/cuda/image.h plugins/cuda/jit_options.c plugins/cuda/mangled.c \
	plugins/cuda/cuda_c.c plugins/cuda/cuda_c.h plugins/cuda/ptx.c plugins/cuda/signature.c \
	plugins/cuda/signature.h plugins/cuda/toolkit.c plugins/cuda/types.c
plugins_cuda_libnative_la_LIBADD = -ldl

# Tests and benchmarks call the driver through it too.
noinst_LTLIBRARIES += plugins/cuda/libdriver.la
plugins_cuda_libdriver_la_SOURCES = plugins/cuda/driver.c plugins/cuda/driver.h
plugins_cuda_libdriver_la_LIBADD = -ldl

plugin_LTLIBRARIES += plugins/cuda.la
plugins_cuda_la_SOURCES = \
	plugins/cuda/attribute.c plugins/cuda/attribute_names.h plugins/cuda/compile.c \
	plugins/cuda/device.c plugins/cuda/device.h \
	plugins/cuda/fence.c plugins/cuda/jit.c plugins/cuda/jit.h plugins/cuda/launch.c \
	plugins/cuda/memory.c plugins/cuda/plugin.c plugins/cuda/program.c plugins/cuda/queue.c \
	plugins/cuda/transfer.c common/staging.c
plugins_cuda_la_LIBADD = plugins/cuda/libnative.la plugins/cuda/libdriver.la \
	plugins/cuda/clc/libclc_route.la
plugins_cuda_la_LDFLAGS = $(plugin_flags)
endif
