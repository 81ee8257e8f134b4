## k = prog.kernel (name)
## k = prog.kernel (name, "order", {parameter, ...})
##
## A kernel by name.  With "order", it takes its arguments and returns its
## results in that order, whatever order each variant lists them in.

function k = kernel (self, name, varargin)
  k = yoke_kernel (__yoke__ ("program_kernel", self, name, varargin{:}));
endfunction
