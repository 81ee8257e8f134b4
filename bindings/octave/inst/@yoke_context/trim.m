## ctx.trim ()
##
## Give the memory of freed buffers back to the system.

function trim (self)
  __yoke__ ("context_trim", self);
endfunction
