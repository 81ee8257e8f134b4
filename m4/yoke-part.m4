dnl YOKE_PART(NAME, DESCRIPTION, CHECKS)
dnl Declares an optional part, with --enable-NAME, the conditional BUILD_NAME and the substitution
dnl build_NAME (yes or no). CHECKS call YOKE_MISSING for each dependency that they do not find.
AC_DEFUN([YOKE_PART], [
  AC_ARG_ENABLE([$1], [AS_HELP_STRING([--enable-$1], [build $2 (default: if possible)])])
  yoke_missing=
  AS_IF([test "$enable_$1" != no], [$3])
  AS_IF([test "$enable_$1" = no], [build_$1=no yoke_note="no (disabled)"],
    [test -z "$yoke_missing"], [build_$1=yes yoke_note=yes],
    [test "$enable_$1" = yes], [AC_MSG_ERROR([--enable-$1 needs $yoke_missing])],
    [build_$1=no yoke_note="no (needs $yoke_missing)"])
  yoke_summary="$yoke_summary
`printf '  %-10s %s' $1 "$yoke_note"`"
  AC_SUBST([build_$1])
  AM_CONDITIONAL(m4_toupper([BUILD_$1]), [test "$build_$1" = yes])
])

dnl YOKE_MISSING(PACKAGE)
AC_DEFUN([YOKE_MISSING], [yoke_missing="${yoke_missing:+$yoke_missing, }$1"])
