# Reading SPIR-V. It stands apart from libcommon because it needs SPIRV-Tools.
if HAVE_SPIRV_TOOLS
noinst_LTLIBRARIES += common/spirv/libspirv.la
common_spirv_libspirv_la_SOURCES = \
	common/spirv/dimensions.c common/spirv/dimensions.h \
	common/spirv/fold.c common/spirv/fold.h \
	common/spirv/kernels.c common/spirv/kernels.h \
	common/spirv/module.c common/spirv/module.h \
	common/spirv/tools.c common/spirv/tools.h \
	common/spirv/types.c common/spirv/types.h
common_spirv_libspirv_la_CPPFLAGS = $(AM_CPPFLAGS) $(SPIRV_TOOLS_CFLAGS)
common_spirv_libspirv_la_LIBADD = $(SPIRV_TOOLS_LIBS) -lstdc++
endif
