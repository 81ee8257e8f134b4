dnl YOKE_CORE_NEEDS(HEADER, LIBRARY, FUNCTION, PACKAGE)
AC_DEFUN([YOKE_CORE_NEEDS], [
  AC_CHECK_HEADER([$1], [], [AC_MSG_ERROR([$1 is missing: install $4])])
  AC_CHECK_LIB([$2], [$3], [CORE_LIBS="$CORE_LIBS -l$2"],
    [AC_MSG_ERROR([lib$2 is missing: install $4])])
])

AC_DEFUN([YOKE_CORE], [
  CORE_LIBS="-pthread -ldl -lm"
  YOKE_CORE_NEEDS([ltdl.h], [ltdl], [lt_dlopenadvise], [libltdl-dev])
  YOKE_CORE_NEEDS([iniparser/iniparser.h], [iniparser], [iniparser_load], [libiniparser-dev])
  YOKE_CORE_NEEDS([xxhash.h], [xxhash], [XXH3_128bits], [libxxhash-dev])
  YOKE_CORE_NEEDS([cjson/cJSON.h], [cjson], [cJSON_Print], [libcjson-dev])
  AC_SUBST([CORE_LIBS])
])

AC_DEFUN([YOKE_TESTS], [
  YOKE_PART([tests], [the tests], [
    PKG_CHECK_MODULES([CMOCKA], [cmocka], [], [YOKE_MISSING([libcmocka-dev])])])
])
