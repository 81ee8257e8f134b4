if BUILD_TOOLS
bin_PROGRAMS += tools/yoke-info tools/yoke-run
dist_man_MANS += tools/yoke-info.1 tools/yoke-run.1
endif

tools_yoke_info_SOURCES = tools/info.c tools/survey.c tools/survey.h tools/tool.c tools/tool.h
tools_yoke_info_LDADD = libyoke.la common/libcommon.la -lcjson

tools_yoke_run_SOURCES = tools/run.c tools/argument.c tools/argument.h tools/npy.c tools/npy.h \
	tools/picture.c tools/picture.h \
	tools/save.c tools/save.h tools/tune.c tools/tune.h tools/tool.c tools/tool.h
tools_yoke_run_CPPFLAGS = $(AM_CPPFLAGS) $(LIBPNG_CFLAGS)
tools_yoke_run_LDADD = libyoke.la common/libcommon.la $(LIBPNG_LIBS) -lm
