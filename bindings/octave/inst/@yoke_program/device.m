## info = prog.device ()
##
## The device on which launches without a queue run.

function info = device (self)
  info = __yoke__ ("program_device", self);
endfunction
