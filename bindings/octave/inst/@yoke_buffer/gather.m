## x = gather (u)
##
## Wait for the kernels that write u, and give a copy of it as a matrix.

function x = gather (self)
  x = reshape (__yoke__ ("buffer_read_block", self, [numel(self); 1], 1), self.dims);
endfunction
