## q.finish ()
##
## Wait for the queue's commands, and report a failure of them.

function finish (self)
  __yoke__ ("queue_finish", self);
endfunction
