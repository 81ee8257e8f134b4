AC_DEFUN([YOKE_OPENCL], [
  YOKE_PART([opencl], [the opencl plugin], [
    PKG_CHECK_MODULES([OPENCL], [OpenCL], [], [YOKE_MISSING([ocl-icd-opencl-dev])])])
])
