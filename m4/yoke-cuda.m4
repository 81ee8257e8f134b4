AC_DEFUN([YOKE_CUDA], [
  YOKE_PART([cuda], [the cuda plugin], [:])

  dnl The plugin needs no toolkit. A test compares its declarations with one, where there is one.
  AC_ARG_VAR([CUDA_HOME], [the CUDA toolkit's folder, for the tests])
  AC_MSG_CHECKING([for the CUDA toolkit's headers])
  CUDA_INCLUDE=
  for yoke_root in "$CUDA_HOME" /usr/local/cuda /opt/cuda /usr; do
    AS_IF([test -f "$yoke_root/include/cuda.h" && test -f "$yoke_root/include/nvrtc.h"],
      [CUDA_INCLUDE=$yoke_root/include; break])
  done
  AC_MSG_RESULT([${CUDA_INCLUDE:-no}])
  AC_SUBST([CUDA_INCLUDE])
  AM_CONDITIONAL([HAVE_CUDA_HEADERS], [test -n "$CUDA_INCLUDE"])
])
