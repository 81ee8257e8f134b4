AC_DEFUN([YOKE_CPU], [
  dnl compilers/host/device/fibers.cuh switches stacks in assembly.
  YOKE_PART([cpu], [the cpu plugin], [
    AS_CASE([$host_cpu], [x86_64|aarch64], [], [YOKE_MISSING([an x86-64 or AArch64 processor])])
  ])
])
