## s = prog.unpack (name, bytes)
##
## A row of structs from the bytes of the kernels' struct NAME, as prog.pack
## makes them.  bytes is a uint8 matrix or buffer.

function s = unpack (self, name, bytes)
  if (isobject (bytes))
    bytes = gather (bytes);
  endif
  s = __yoke__ ("program_unpack", self, name, bytes);
endfunction
