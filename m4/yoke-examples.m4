AC_DEFUN([YOKE_EXAMPLES], [
  YOKE_PART([examples], [the examples], [:])
])
