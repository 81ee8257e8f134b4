libyoke_la_SOURCES += \
	core/setup/backend.c core/setup/backend.h core/setup/choice.c core/setup/choice.h \
	core/setup/config.c core/setup/config.h core/setup/descriptor.c core/setup/descriptor.h \
	core/setup/ini.c core/setup/ini.h core/setup/plugin_file.c core/setup/plugin_file.h \
	core/setup/options.c core/setup/path.c core/setup/path.h \
	core/setup/registry.c core/setup/registry.h core/setup/setup.c core/setup/setup.h \
	core/setup/value.c core/setup/value.h
