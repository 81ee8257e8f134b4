conform_kernels = \
	tools/conform/kernels/all.cl tools/conform/kernels/all.cu tools/conform/kernels/all.ptx \
	tools/conform/kernels/all.spv tools/conform/kernels/churn.comp tools/conform/kernels/churn.spv \
	tools/conform/kernels/churn.spvasm tools/conform/kernels/place.comp \
	tools/conform/kernels/place.spv tools/conform/kernels/place.spvasm
EXTRA_DIST += $(conform_kernels) tools/conform/kernels/generate.sh

if BUILD_TOOLS
bin_PROGRAMS += tools/yoke-conform
dist_man_MANS += tools/conform/yoke-conform.1
endif
tools_yoke_conform_CPPFLAGS = $(AM_CPPFLAGS) -DKERNEL_FOLDER='"$(top_srcdir)/tools/conform/kernels"'
tools_yoke_conform_LDADD = libyoke.la $(opencl_spirv_libs) common/libcommon.la -ldl
tools_yoke_conform_SOURCES = \
	tools/conform/cases.h tools/conform/cases_kernel.c tools/conform/cases_matmul.c \
	tools/conform/cases_memory.c tools/conform/cases_optional.c tools/conform/cases_plugin.c \
	tools/conform/cases_queue.c tools/conform/cases_transfer.c \
	tools/conform/host.c tools/conform/host.h tools/conform/kernels.c tools/conform/kernels.h \
	tools/conform/languages.c tools/conform/main.c tools/conform/rig.c tools/conform/rig.h \
	tools/conform/verdict.c tools/conform/verdict.h tools/tool.c tools/tool.h

# The assembler reads the kernels, so the compiler does not list them as dependencies.
tools/conform/yoke_conform-languages.$(OBJEXT): $(conform_kernels)
