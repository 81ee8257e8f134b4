## u.evict ()
##
## Move the data to the host, and free its memory on the devices.

function evict (self)
  __yoke__ ("buffer_evict", self);
endfunction
