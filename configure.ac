AC_PREREQ([2.69])
AC_INIT([yoke], [1.1.0])
AC_CONFIG_SRCDIR([include/yoke/yoke.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

dnl After each check, autoconf removes any core dump. In the source tree, `core` is a folder: rm
dnl would complain, and the last clean-up would stop there.
rm() {
  for yoke_word; do
    shift
    test "$yoke_word" = core || set -- "$[@]" "$yoke_word"
  done
  command rm "$[@]"
}

AC_PROG_CC
dnl Only tests need these, and AC_PROG_CXX would have libtool probe its compiler at length.
AC_ARG_VAR([FC], [a Fortran compiler, for the tests])
AC_CHECK_TOOLS([FC], [gfortran])
AC_ARG_VAR([CXX], [a C++ compiler, for the tests])
AC_CHECK_TOOLS([CXX], [c++ g++ clang++])
AC_PROG_LN_S
AM_PROG_AR
LT_INIT([disable-static dlopen])
AS_IF([test "$enable_static" != no || test "$enable_shared" = no],
  [AC_MSG_ERROR([yoke cannot be a static library: it finds its plugins beside libyoke.so])])
PKG_PROG_PKG_CONFIG
AC_PATH_PROG([CTEST], [ctest], [ctest])

dnl The core finds this folder from its own path, so an install can be moved.
AC_SUBST([plugindir], ['${libdir}/yoke'])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [make compiler warnings errors])])
WARNINGS="-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2"
AS_IF([test "$enable_werror" = yes], [WARNINGS="$WARNINGS -Werror"])
AC_SUBST([WARNINGS])

AC_ARG_ENABLE([lock-checks],
  [AS_HELP_STRING([--enable-lock-checks], [for tests: abort when the core breaks a locking rule])])
AS_IF([test "$enable_lock_checks" = yes], [AC_DEFINE([YOKE_CHECK_LOCKS])])

YOKE_CORE
YOKE_MOCK
YOKE_CPU
YOKE_SPIRV_TOOLS
YOKE_OPENCL
YOKE_CUDA
YOKE_SPIRV
YOKE_TOOLS
YOKE_PYTHON
YOKE_OCTAVE
YOKE_EXAMPLES
YOKE_TESTS

AC_CONFIG_FILES([Makefile yoke.pc CTestTestfile.cmake:tests/CTestTestfile.cmake.in])
AC_OUTPUT

AS_ECHO(["
yoke $PACKAGE_VERSION, to be installed in $prefix
$yoke_summary
"])
