AC_DEFUN([YOKE_PYTHON], [
  YOKE_PART([python], [the Python binding], [:])
])
