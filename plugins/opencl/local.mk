if BUILD_OPENCL
plugin_LTLIBRARIES += plugins/opencl.la
plugins_opencl_la_CPPFLAGS = $(AM_CPPFLAGS) $(OPENCL_CFLAGS)
plugins_opencl_la_LDFLAGS = $(plugin_flags)
plugins_opencl_la_LIBADD = $(OPENCL_LIBS)
plugins_opencl_la_SOURCES = \
	plugins/opencl/alignment.c plugins/opencl/attribute.c plugins/opencl/backend.c \
	plugins/opencl/blob.c plugins/opencl/device.c plugins/opencl/error.c plugins/opencl/fence.c \
	plugins/opencl/launch.c plugins/opencl/memory.c plugins/opencl/opencl.h \
	plugins/opencl/plugin.c plugins/opencl/probe.c plugins/opencl/program.c \
	plugins/opencl/program.h plugins/opencl/queue.c plugins/opencl/signals.c \
	plugins/opencl/signature.c plugins/opencl/source.c plugins/opencl/text.c plugins/opencl/text.h
if OPENCL_SPIRV
plugins_opencl_la_CPPFLAGS += -DHAVE_SPIRV_TOOLS $(OPENCL_SPIRV_CFLAGS)
plugins_opencl_la_LIBADD += $(OPENCL_SPIRV_LIBS) -lstdc++
plugins_opencl_la_SOURCES += plugins/opencl/il.c plugins/opencl/il.h plugins/opencl/il_signature.c
endif
endif
