## g.replay ()
## g.replay (times)
##
## Queue the recorded commands, on the data that their buffers hold now.

function replay (self, times = 1)
  __yoke__ ("graph_replay", self, times);
endfunction
