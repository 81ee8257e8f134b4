lib_LTLIBRARIES = libyoke.la
libyoke_la_CPPFLAGS = $(AM_CPPFLAGS) -I$(top_srcdir)/core -DYOKE_SYSCONFDIR='"$(sysconfdir)"'
libyoke_la_LIBADD = common/libcommon.la $(CORE_LIBS)
# nodelete: the library's own threads may outlive a dlclose.
libyoke_la_LDFLAGS = $(AM_LDFLAGS) -version-info 1:0:0 \
	-Wl,--version-script=$(top_srcdir)/core/yoke.map \
	-Wl,-z,nodelete
EXTRA_libyoke_la_DEPENDENCIES = core/yoke.map
EXTRA_DIST += core/yoke.map

libyoke_la_SOURCES = \
	core/abi.h core/context.c core/context.h core/device.c core/device.h core/error.c \
	core/error.h core/list.h core/object.c core/object.h core/process.c core/scope.c \
	core/thread.c core/thread.h core/types.c core/memory/access.c core/memory/anchor.c \
	core/memory/buffer.c core/memory/buffer.h core/memory/coherence.c core/memory/coherence.h \
	core/memory/fill.c core/memory/hazard.c core/memory/hazard.h core/memory/heap.c \
	core/memory/heap.h core/memory/job.c core/memory/job.h core/memory/place.c \
	core/memory/place.h core/memory/ranges.c core/memory/ranges.h core/memory/replica.c \
	core/memory/residence.c core/memory/share.c core/memory/storage.c core/memory/storage.h \
	core/memory/transfer.c core/run/arguments.c core/run/arguments.h core/run/arrays.c \
	core/run/batch.c core/run/batch.h core/run/bracket.c core/run/callback.c \
	core/run/command.c core/run/command.h core/run/event.c core/run/failure.c core/run/fence.c \
	core/run/fence.h core/run/geometry.c core/run/geometry.h core/run/graph.c \
	core/run/launch.c core/run/queue.c core/run/queue.h core/run/repeats.c core/run/scalar.c \
	core/run/scalar.h core/run/steady.c core/run/steady.h core/run/stream.c

# The core looks for plugins in yoke/ beside itself, in the build tree as in an install.
ALL_LOCAL += plugin-link
PHONY += plugin-link
plugin-link: libyoke.la
	@test -h .libs/yoke || $(LN_S) ../plugins/.libs .libs/yoke
