libyoke_la_SOURCES += \
	core/context/control.c core/context/devices.c core/context/lifetime.c \
	core/context/profile.c core/context/services.c core/context/services.h
