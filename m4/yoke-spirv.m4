AC_DEFUN([YOKE_SPIRV], [
  YOKE_PART([spirv], [the spirv plugin], [:])
])
