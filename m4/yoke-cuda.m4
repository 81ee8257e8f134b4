AC_DEFUN([YOKE_CUDA], [
  YOKE_PART([cuda], [the cuda plugin], [:])
])
