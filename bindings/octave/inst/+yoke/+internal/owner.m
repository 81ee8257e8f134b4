classdef owner < handle
  ## The base of yoke's classes.  An object frees what it stands for when its
  ## last variable is cleared.

  properties (Hidden, SetAccess = protected)
    id = 0;
  endproperties

  methods
    function delete (self)
      __yoke__ ("delete", self);
      self.id = 0;
    endfunction

    function disp (self)
      printf ("  %s\n", builtin ("class", self));
    endfunction
  endmethods
endclassdef
