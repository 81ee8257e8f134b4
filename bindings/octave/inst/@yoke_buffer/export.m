## u.export ()
##
## Evict the buffer, and let it outlive the scope that it was made in.

function export (self)
  __yoke__ ("buffer_export", self);
endfunction
