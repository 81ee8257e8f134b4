AC_DEFUN([YOKE_EXAMPLES], [
  YOKE_PART([examples], [the examples], [
    PKG_CHECK_MODULES([PNG], [libpng], [], [YOKE_MISSING([libpng-dev])])])
  YOKE_PART([mpi], [the MPI example], [
    PKG_CHECK_MODULES([MPI], [mpi-c], [], [YOKE_MISSING([libopenmpi-dev])])])
])
