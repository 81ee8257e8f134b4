lib_LTLIBRARIES = libyoke.la
libyoke_la_CPPFLAGS = $(AM_CPPFLAGS) -I$(top_srcdir)/core -DYOKE_SYSCONFDIR='"$(sysconfdir)"'
libyoke_la_LIBADD = $(opencl_spirv_libs) common/libcommon.la $(CORE_LIBS)
# nodelete: the library's own threads may outlive a dlclose.
libyoke_la_LDFLAGS = $(AM_LDFLAGS) -version-info 2:0:1 \
	-Wl,--version-script=$(top_srcdir)/core/yoke.map \
	-Wl,-z,nodelete
EXTRA_libyoke_la_DEPENDENCIES = core/yoke.map
EXTRA_DIST += core/yoke.map

# Each layer adds its own.
libyoke_la_SOURCES =

# The core looks for plugins in yoke/ beside itself, in the build tree as in an install.
ALL_LOCAL += plugin-link
PHONY += plugin-link
plugin-link: libyoke.la
	@test -h .libs/yoke || $(LN_S) ../plugins/.libs .libs/yoke
