libyoke_la_SOURCES += \
	core/observe/format.c core/observe/format.h core/observe/log.c \
	core/observe/observe.c core/observe/observe.h core/observe/observer.h core/observe/trace.c
