## seconds = e.elapsed (later)
##
## Wait for two timed events of one device, and give the time between them.

function seconds = elapsed (self, later)
  seconds = __yoke__ ("event_elapsed", self, later);
endfunction
