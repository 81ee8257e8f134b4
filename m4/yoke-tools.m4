AC_DEFUN([YOKE_TOOLS], [
  PKG_CHECK_MODULES([LIBPNG], [libpng], [LIBPNG_CFLAGS="$LIBPNG_CFLAGS -DHAVE_PNG"], [:])
  YOKE_PART([tools], [the tools], [:])
])
