## q.wait (e)
##
## Make the queue's later commands wait for an event.

function wait (self, e)
  __yoke__ ("queue_wait", self, e);
endfunction
