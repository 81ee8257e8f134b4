libyoke_la_SOURCES += core/setup/setup.h core/setup/spelling.c core/setup/spelling.h
