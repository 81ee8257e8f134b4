## q.flush ()
##
## Send the commands that are held back, without waiting.

function flush (self)
  __yoke__ ("queue_flush", self);
endfunction
