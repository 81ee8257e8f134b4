if BUILD_MOCK
plugin_LTLIBRARIES += plugins/mock.la
endif
plugins_mock_la_LDFLAGS = $(plugin_flags) -pthread
plugins_mock_la_SOURCES = \
	plugins/mock/mock.h plugins/mock/checks.c plugins/mock/command.c plugins/mock/delegate.c \
	plugins/mock/device.c plugins/mock/faults.c plugins/mock/graph.c plugins/mock/memory.c \
	plugins/mock/plugin.c plugins/mock/program.c plugins/mock/queue.c plugins/mock/run.c \
	plugins/mock/rect.c plugins/mock/schedule.c \
	plugins/mock/oclgrind.c plugins/mock/oclgrind/request.c plugins/mock/oclgrind/request.h
plugins_mock_la_LIBADD = compilers/libtools.la common/libcommon.la -ldl

if BUILD_MOCK
if BUILD_OPENCL
plugin_PROGRAMS = plugins/mock-oclgrind
plugins_mock_oclgrind_SOURCES = \
	plugins/mock/oclgrind/helper.h plugins/mock/oclgrind/main.c plugins/mock/oclgrind/report.c \
	plugins/mock/oclgrind/request.c
plugins_mock_oclgrind_CPPFLAGS = $(AM_CPPFLAGS) $(OPENCL_CFLAGS)
plugins_mock_oclgrind_LDADD = compilers/libcompiler.la common/libcommon.la $(OPENCL_LIBS)
endif
endif
