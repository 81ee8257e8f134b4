if BUILD_CPU
plugin_LTLIBRARIES += plugins/cpu.la
plugins_cpu_la_SOURCES = \
	plugins/cpu/cpu.h plugins/cpu/memory.c plugins/cpu/plugin.c plugins/cpu/pool.c \
	plugins/cpu/queue.c plugins/cpu/services.c \
	plugins/cpu/block.c plugins/cpu/block.h \
	plugins/cpu/fault.c plugins/cpu/fault.h \
	plugins/cpu/launch.c plugins/cpu/launch.h \
	plugins/cpu/program.c plugins/cpu/program.h \
	plugins/cpu/sanitize/bounds.c plugins/cpu/sanitize/checker.h plugins/cpu/sanitize/events.c \
	plugins/cpu/sanitize/races.c plugins/cpu/sanitize/regions.c plugins/cpu/sanitize/sanitize.h
plugins_cpu_la_LIBADD = compilers/host/libhost.la compilers/cpp/libcpp.la compilers/libtools.la \
	compilers/libcompiler.la common/libcommon.la -ldl -lm
plugins_cpu_la_LDFLAGS = $(plugin_flags) -pthread
endif
