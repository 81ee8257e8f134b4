if BUILD_MOCK
plugin_LTLIBRARIES += plugins/mock.la
endif
plugins_mock_la_LDFLAGS = $(plugin_flags) -pthread
plugins_mock_la_SOURCES = \
	plugins/mock/mock.h plugins/mock/checks.c plugins/mock/command.c plugins/mock/delegate.c \
	plugins/mock/device.c plugins/mock/faults.c plugins/mock/graph.c plugins/mock/memory.c \
	plugins/mock/plugin.c plugins/mock/program.c plugins/mock/queue.c plugins/mock/run.c \
	plugins/mock/rect.c plugins/mock/schedule.c
