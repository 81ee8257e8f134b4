AC_DEFUN([YOKE_TOOLS], [
  YOKE_PART([tools], [the tools], [:])
])
