EXTRA_DIST += plugins/spirv/rows.spvasm
CLEANFILES += plugins/spirv/rows_source.c

if BUILD_SPIRV
plugin_LTLIBRARIES += plugins/spirv.la
plugins_spirv_la_SOURCES = \
	plugins/spirv/adapter.c plugins/spirv/adapter.h \
	plugins/spirv/alarm.c plugins/spirv/alarm.h \
	plugins/spirv/attributes.c \
	plugins/spirv/backend.c plugins/spirv/backend.h \
	plugins/spirv/block.c plugins/spirv/block.h \
	plugins/spirv/capabilities.c plugins/spirv/capabilities.h \
	plugins/spirv/constants.c plugins/spirv/constants.h \
	plugins/spirv/copy.c \
	plugins/spirv/device.c plugins/spirv/device.h \
	plugins/spirv/extensions.c plugins/spirv/extensions.h \
	plugins/spirv/fence.c plugins/spirv/fence.h \
	plugins/spirv/image.c plugins/spirv/image.h \
	plugins/spirv/image_params.c plugins/spirv/image_params.h \
	plugins/spirv/interface.c plugins/spirv/interface.h \
	plugins/spirv/kernel.c plugins/spirv/kernel.h \
	plugins/spirv/lane.c plugins/spirv/lane.h \
	plugins/spirv/launch.c \
	plugins/spirv/lengths.c plugins/spirv/lengths.h \
	plugins/spirv/loader.c plugins/spirv/loader.h \
	plugins/spirv/memory.c plugins/spirv/memory.h \
	plugins/spirv/patch.c plugins/spirv/patch.h \
	plugins/spirv/pipelines.c plugins/spirv/pipelines.h \
	plugins/spirv/plugin.c \
	plugins/spirv/printer.c plugins/spirv/printer.h \
	plugins/spirv/printout.c plugins/spirv/printout.h \
	plugins/spirv/program.c \
	plugins/spirv/queue.c plugins/spirv/queue.h \
	plugins/spirv/recorder.c plugins/spirv/recorder.h \
	plugins/spirv/rows.c plugins/spirv/rows.h \
	plugins/spirv/source.c plugins/spirv/source.h \
	plugins/spirv/target.c plugins/spirv/target.h \
	plugins/spirv/transfer.c plugins/spirv/transfer.h \
	plugins/spirv/translated.c plugins/spirv/translated.h plugins/spirv/translated_launch.c
nodist_plugins_spirv_la_SOURCES = plugins/spirv/rows_source.c
plugins_spirv_la_CPPFLAGS = $(AM_CPPFLAGS) $(SPIRV_CFLAGS)
plugins_spirv_la_LDFLAGS = $(plugin_flags)
plugins_spirv_la_LIBADD = compilers/glsl/libglsl.la compilers/vulkan/libvulkan_compiler.la \
	$(opencl_spirv_libs) common/spirv/libspirv.la common/libcommon.la
endif

plugins/spirv/rows_source.c: $(srcdir)/plugins/spirv/rows.spvasm
	$(AM_V_GEN)name=rows_source from=plugins/spirv/rows.spvasm; $(embed_opencl_c)
