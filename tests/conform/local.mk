EXTRA_DIST += tests/conform/tests.cmake examples/plugin/Makefile

# Without -rpath, libtool would make no shared module of a library that is not installed.
test_plugin_flags = $(plugin_flags) -pthread -rpath $(plugindir)
check_LTLIBRARIES += tests/conform/plugins/example.la
tests_conform_plugins_example_la_SOURCES = examples/plugin/example.c
tests_conform_plugins_example_la_LDFLAGS = $(test_plugin_flags)
