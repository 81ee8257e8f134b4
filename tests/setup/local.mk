EXTRA_DIST += tests/setup/tests.cmake tests/setup/fixture.h tests/setup/install-conf.sh

if BUILD_TESTS
check_LTLIBRARIES += tests/setup/fake.la
check_PROGRAMS += tests/setup/devices tests/setup/layers tests/setup/plugins tests/setup/settings \
	tests/setup/shipped
endif

# Without -rpath, libtool would make a static archive.
tests_setup_fake_la_LDFLAGS = $(plugin_flags) -rpath $(plugindir)
tests_setup_fake_la_LIBADD = -ldl

tests_setup_devices_CPPFLAGS = $(TEST_CPPFLAGS)
tests_setup_devices_LDADD = $(TEST_LIBS)
tests_setup_plugins_CPPFLAGS = $(TEST_CPPFLAGS)
tests_setup_plugins_LDADD = $(TEST_LIBS)
tests_setup_settings_CPPFLAGS = $(TEST_CPPFLAGS)
tests_setup_settings_LDADD = $(TEST_LIBS)
tests_setup_shipped_CPPFLAGS = $(TEST_CPPFLAGS)
tests_setup_shipped_LDADD = $(TEST_LIBS)

tests_setup_layers_SOURCES = tests/setup/layers.c core/base/error.c core/setup/config.c \
	core/setup/ini.c core/setup/path.c core/setup/value.c
tests_setup_layers_CPPFLAGS = $(TEST_CPPFLAGS) -I$(top_srcdir)/core -DYOKE_SYSCONFDIR='"etc"'
tests_setup_layers_LDADD = common/libcommon.la $(CMOCKA_LIBS) -liniparser
EXTRA_DIST += tests/fuzz
