# What two or more parts need. Each links its own copy, so a plugin imports nothing from libyoke.
noinst_LTLIBRARIES += common/libcommon.la
common_libcommon_la_SOURCES = \
	common/arena.c common/arena.h \
	common/blob.c common/blob.h \
	common/contract.c common/contract.h \
	common/failure.h \
	common/images.c common/images.h \
	common/includes.c common/includes.h \
	common/layout.c common/layout.h \
	common/name_table.c common/name_table.h \
	common/numeric.c common/numeric.h \
	common/opencl_c.c common/opencl_c.h \
	common/opencl_images.h \
	common/operations.h \
	common/process.c common/process.h \
	common/signature.c common/signature.h \
	common/sized.h \
	common/small_float.h \
	common/span.h \
	common/spelling.c common/spelling.h \
	common/staging.c common/staging.h \
	common/symbols.h \
	common/text.c common/text.h \
	common/wheel.c common/wheel.h \
	common/words.c common/words.h \
	common/workers.c common/workers.h
