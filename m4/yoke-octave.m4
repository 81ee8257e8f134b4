AC_DEFUN([YOKE_OCTAVE], [
  YOKE_PART([octave], [the Octave binding], [:])
])
