## info = ctx.devices ()
##
## A struct array that describes every device of every backend.

function info = devices (self)
  info = __yoke__ ("context_devices", self);
endfunction
