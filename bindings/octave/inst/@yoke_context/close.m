## ctx.close ()
##
## Wait, and free all that the context owns.  Without this, the context
## stays open until it and all that was made from it are cleared.

function close (self)
  __yoke__ ("close", self);
endfunction
