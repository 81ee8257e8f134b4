pkginclude_HEADERS += include/yoke/opencl.h

if BUILD_OPENCL
plugin_LTLIBRARIES += plugins/opencl.la
plugins_opencl_la_CPPFLAGS = $(AM_CPPFLAGS) $(OPENCL_CFLAGS)
plugins_opencl_la_LDFLAGS = $(plugin_flags)
plugins_opencl_la_LIBADD = $(OPENCL_LIBS) -ldl compilers/opencl_text/libopencl_text.la \
	compilers/libcompiler.la common/libcommon.la
plugins_opencl_la_SOURCES = \
	plugins/opencl/alignment.c plugins/opencl/attribute.c plugins/opencl/backend.c \
	plugins/opencl/device.c plugins/opencl/error.c plugins/opencl/fence.c \
	plugins/opencl/launch.c plugins/opencl/memory.c plugins/opencl/opencl.h \
	plugins/opencl/plugin.c plugins/opencl/image.c \
	plugins/opencl/probe.c plugins/opencl/program.c \
	plugins/opencl/program.h plugins/opencl/queue.c plugins/opencl/signals.c \
	plugins/opencl/signature.c plugins/opencl/source.c \
	plugins/opencl/matmul.c plugins/opencl/parts.c \
	plugins/opencl/rect.c plugins/opencl/share.c plugins/opencl/environment.c
if HAVE_SPIRV_TOOLS
plugins_opencl_la_CPPFLAGS += -DHAVE_SPIRV_TOOLS
plugins_opencl_la_LIBADD += common/spirv/libspirv.la
plugins_opencl_la_SOURCES += plugins/opencl/il.c
endif
endif
