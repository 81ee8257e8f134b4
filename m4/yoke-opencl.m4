AC_DEFUN([YOKE_OPENCL], [
  opencl_spirv=no
  YOKE_PART([opencl], [the opencl plugin], [
    PKG_CHECK_MODULES([OPENCL], [OpenCL], [], [YOKE_MISSING([ocl-icd-opencl-dev])])
    dnl Kernel SPIR-V is offered only where it can be validated.
    PKG_CHECK_MODULES([OPENCL_SPIRV], [SPIRV-Tools],
      [AC_CHECK_HEADER([spirv/unified1/spirv.h], [opencl_spirv=yes])], [:])])
  AM_CONDITIONAL([OPENCL_SPIRV], [test "$opencl_spirv" = yes])
])
