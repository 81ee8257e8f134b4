libyoke_la_SOURCES += \
	core/observe/export.c core/observe/format.c core/observe/format.h core/observe/model.c \
	core/observe/observe.c core/observe/observe.h core/observe/observer.h \
	core/observe/profile.c core/observe/profile.h core/observe/report.c \
	core/observe/timeline.c core/observe/trace.c

nodist_libyoke_la_SOURCES = core/observe/timeline_page.c
EXTRA_DIST += core/observe/timeline.html
CLEANFILES += core/observe/timeline_page.c

core/observe/timeline_page.c: core/observe/timeline.html
	$(AM_V_GEN)$(MKDIR_P) core/observe && { \
	  echo 'const unsigned char timeline_page[] = {'; \
	  od -An -v -tu1 $(srcdir)/core/observe/timeline.html | sed 's/[0-9][0-9]*/&,/g'; \
	  echo '0};'; } >$@.tmp && mv $@.tmp $@
