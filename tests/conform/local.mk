EXTRA_DIST += tests/conform/tests.cmake tests/conform/broken.sh tests/conform/outside.sh \
	tests/conform/abi/check.sh tests/conform/abi/take_baseline.py \
	tests/conform/abi/1.0.0 tests/conform/abi/1.1.0 \
	examples/plugin/Makefile

check_LTLIBRARIES += tests/conform/plugins/example.la tests/conform/broken/broken.la

# Without -rpath, libtool would make no shared module of a library that is not installed.
tests_conform_plugins_example_la_LDFLAGS = $(plugin_flags) -pthread -rpath $(plugindir)
tests_conform_plugins_example_la_SOURCES = examples/plugin/example.c

tests_conform_broken_broken_la_LDFLAGS = $(tests_conform_plugins_example_la_LDFLAGS)
tests_conform_broken_broken_la_CPPFLAGS = $(AM_CPPFLAGS) -Dyoke_plugin_entry=example_entry
tests_conform_broken_broken_la_SOURCES = tests/conform/broken.c examples/plugin/example.c
