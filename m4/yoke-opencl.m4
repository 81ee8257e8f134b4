AC_DEFUN([YOKE_OPENCL], [
  YOKE_PART([opencl], [the opencl plugin], [:])
])
