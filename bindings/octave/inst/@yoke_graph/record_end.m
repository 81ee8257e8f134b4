## g.record_end ()
##
## End the recording that ctx.record_begin started.

function record_end (self)
  __yoke__ ("record_end", self);
endfunction
