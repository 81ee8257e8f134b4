libyoke_la_SOURCES += \
	core/base/abi.h core/base/context.c core/base/context.h core/base/device.h \
	core/base/error.c core/base/error.h core/base/float_mode.c core/base/float_mode.h \
	core/base/hooks.h core/base/layer.c core/base/layer.h core/base/list.h core/base/log.c \
	core/base/log.h core/base/object.c core/base/object.h core/base/process.c \
	core/base/ranges.c core/base/ranges.h core/base/scope.c core/base/strided.c \
	core/base/strided.h core/base/thread.c core/base/thread.h core/base/types.c
