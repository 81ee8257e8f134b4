## ctx.finish ()
##
## Wait for all queued work, and report a failure of it.

function finish (self)
  __yoke__ ("context_finish", self);
endfunction
