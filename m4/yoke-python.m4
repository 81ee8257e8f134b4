dnl YOKE_PYTHON_SAYS(VARIABLE, QUESTION)
AC_DEFUN([YOKE_PYTHON_SAYS], [
  AC_SUBST([$1], [`"$PYTHON" "$srcdir/bindings/python/ask.py" $2`])
])

AC_DEFUN([YOKE_PYTHON], [
  AC_ARG_VAR([PYTHON], [the interpreter that the Python binding is built for])
  AC_PATH_PROG([PYTHON], [${PYTHON:-python3}], [$PYTHON])
  YOKE_PART([python], [the Python binding], [
    AS_IF(["$PYTHON" -c 'import sys; sys.exit(sys.hexversion < 0x030B0000)' 2>/dev/null], [
      YOKE_PYTHON_SAYS([PYTHON_INCLUDE], [include])
      YOKE_PYTHON_SAYS([PYTHON_EXTENSION], [extension])
      yoke_python_prefix=$exec_prefix
      test "$yoke_python_prefix" = NONE && yoke_python_prefix=$prefix
      test "$yoke_python_prefix" = NONE && yoke_python_prefix=$ac_default_prefix
      YOKE_PYTHON_SAYS([PYTHON_SITE], [site "$yoke_python_prefix"])
      test -f "$PYTHON_INCLUDE/Python.h" || YOKE_MISSING([python3-dev])
      dnl setup.py sets yoke_numpy, since pip installs NumPy after the build.
      test "$yoke_numpy" = later || "$PYTHON" -c 'import numpy' 2>/dev/null ||
        YOKE_MISSING([python3-numpy])
      AC_CHECK_HEADER([dlpack/dlpack.h], [], [YOKE_MISSING([libdlpack-dev])])
    ], [YOKE_MISSING([Python 3.11 or later])])
  ])
])
