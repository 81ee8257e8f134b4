AC_DEFUN([YOKE_OCTAVE], [
  AC_ARG_VAR([OCTAVE], [the Octave to build the binding for])
  AC_ARG_VAR([MKOCTFILE], [that Octave's mkoctfile])
  YOKE_PART([octave], [the Octave binding], [
    AC_PATH_PROGS([OCTAVE], [octave-cli octave])
    AC_PATH_PROG([MKOCTFILE], [mkoctfile])
    AS_IF([test -n "$OCTAVE" && octave_version=`"$MKOCTFILE" -p OCTAVE_VERSION 2>/dev/null`], [
      AS_VERSION_COMPARE([$octave_version], [7], [YOKE_MISSING([Octave 7 or later])])
      OCTAVE_CPPFLAGS="-isystem `"$MKOCTFILE" -p OCTINCLUDEDIR`"],
      [YOKE_MISSING([octave-dev])])])
  AC_SUBST([OCTAVE_CPPFLAGS])
  AC_SUBST([octavedir], ['${libdir}/octave/yoke'])
])
