## u = ctx.buffer (x)
##
## Make a buffer that holds a copy of the matrix x.

function u = buffer (self, x)
  u = yoke_buffer (__yoke__ ("buffer_from", self, x), size (x));
endfunction
