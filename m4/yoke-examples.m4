AC_DEFUN([YOKE_EXAMPLES], [
  YOKE_PART([examples], [the examples], [
    PKG_CHECK_MODULES([PNG], [libpng], [], [YOKE_MISSING([libpng-dev])])])
])
