## s = prog.dtype (name)
##
## A struct of zeros with the fields, classes and sizes of the kernels' struct
## NAME.  repmat (s, 1, n) is an argument for a pointer to n of them.

function s = dtype (self, name)
  s = __yoke__ ("program_unpack", self, name);
endfunction
