## bytes = prog.pack (name, s)
##
## The struct array s as the kernels' struct NAME: a uint8 column for each
## element.  To keep it on the device, pass yoke.raw (ctx.buffer (bytes)).

function bytes = pack (self, name, s)
  bytes = __yoke__ ("program_pack", self, name, s);
endfunction
