AC_DEFUN([YOKE_OPENCL], [
  YOKE_PART([opencl], [the opencl plugin], [
    PKG_CHECK_MODULES([OPENCL], [OpenCL], [], [YOKE_MISSING([ocl-icd-opencl-dev])])
    dnl Only a test uses it.
    PKG_CHECK_MODULES([CLBLAST], [clblast], [CLBLAST_CFLAGS="$CLBLAST_CFLAGS -DHAVE_CLBLAST"], [:])])
])
