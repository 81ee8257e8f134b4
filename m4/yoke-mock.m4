AC_DEFUN([YOKE_MOCK], [
  YOKE_PART([mock], [the mock plugin], [:])
])
