## info = q.device ()
##
## A struct that describes the queue's device.

function info = device (self)
  info = __yoke__ ("queue_device", self);
endfunction
