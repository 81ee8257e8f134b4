## info = device (G)
##
## A struct that describes the device that G is on.

function info = device (self)
  info = __yoke__ ("array_device", self);
endfunction
