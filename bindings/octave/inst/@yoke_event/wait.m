## happened = e.wait ()
## happened = e.wait (seconds)
##
## Wait for the event, and tell whether it happened in time.  0 only asks.

function happened = wait (self, seconds = Inf)
  happened = __yoke__ ("event_wait", self, seconds);
endfunction
