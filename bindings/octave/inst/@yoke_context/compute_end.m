## ctx.compute_end ()
##
## Wait for the stretch of work, and report the profile if that is on.

function compute_end (self)
  __yoke__ ("compute_end", self);
endfunction
