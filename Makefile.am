# One Makefile builds everything; each folder's local.mk adds its own part.
ACLOCAL_AMFLAGS = -I m4
AM_CPPFLAGS = -D_GNU_SOURCE -I$(top_srcdir)/include -I$(top_srcdir)
AM_CFLAGS = -std=c11 -pthread -fvisibility=hidden -ffunction-sections $(WARNINGS)
# libtool links all of a shared helper library, so the linker drops what a part does not call.
AM_LDFLAGS = -Wl,--gc-sections
plugin_flags = $(AM_LDFLAGS) -module -avoid-version -shared -export-symbols-regex '^yoke_plugin_entry$$'

pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = yoke.pc
pkginclude_HEADERS = include/yoke/yoke.h include/yoke/types.h include/yoke/launch.h \
	include/yoke/plugin.h include/yoke/array.h include/yoke/yoke.hpp bindings/fortran/yoke.f90
plugin_LTLIBRARIES =
noinst_LTLIBRARIES =
check_LTLIBRARIES =
bin_PROGRAMS =
noinst_PROGRAMS =
check_PROGRAMS =
EXTRA_PROGRAMS =
dist_man_MANS =
CLEANFILES =
EXTRA_DIST = LICENSE README.md SECURITY.md docs scripts .clang-format .clang-tidy

# By name, since a build of the packages leaves its own files in the folder.
EXTRA_DIST += debian/changelog debian/control debian/copyright debian/rules debian/source \
	debian/libyoke1.symbols $(debian_packages:%=debian/%.install)
debian_packages = libyoke-dev libyoke1 octave-yoke python3-yoke yoke-common yoke-doc yoke-tools \
	yoke-plugin-cpu yoke-plugin-cuda yoke-plugin-mock yoke-plugin-opencl yoke-plugin-spirv

# Automake allows one rule of each -local name, so the parts add their targets to these.
ALL_LOCAL =
INSTALL_LOCAL =
UNINSTALL_LOCAL =
CLEAN_LOCAL =
PHONY =

include common/local.mk
include common/spirv/local.mk
include compilers/local.mk
include compilers/glsl/local.mk
include compilers/opencl_text/local.mk
include compilers/host/local.mk
include compilers/nvrtc/local.mk
include compilers/opencl_ptx/local.mk
include compilers/opencl_spirv/local.mk
include compilers/vulkan/local.mk
include core/local.mk
include core/base/local.mk
include core/observe/local.mk
include core/setup/local.mk
include core/queue/local.mk
include core/program/local.mk
include core/memory/local.mk
include core/run/local.mk
include core/context/local.mk
include arrays/local.mk
include plugins/mock/local.mk
include plugins/cpu/local.mk
include plugins/opencl/local.mk
include plugins/cuda/local.mk
include plugins/spirv/local.mk
include conf/local.mk
include tools/local.mk
include tools/conform/local.mk
include bindings/python/local.mk
include bindings/octave/local.mk
include bindings/cmake/local.mk
include docs/local.mk
include examples/local.mk
include bench/local.mk
include tests/local.mk

.PHONY: $(PHONY)
all-local: $(ALL_LOCAL)
install-data-local: $(INSTALL_LOCAL)
uninstall-local: $(UNINSTALL_LOCAL)
clean-local: $(CLEAN_LOCAL)

# Not in EXTRA_DIST, where the script `check` would be taken for the target of that name.
dist-hook:
	cp -p $(srcdir)/run $(srcdir)/check $(distdir)
