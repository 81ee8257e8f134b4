## names = prog.kernels ()
##
## The names of the kernels, in a cell array.

function names = kernels (self)
  names = __yoke__ ("program_kernels", self);
endfunction
