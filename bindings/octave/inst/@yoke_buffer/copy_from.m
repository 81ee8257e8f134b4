## u.copy_from (v)
## u.copy_from (v, "queue", q)
##
## Copy a buffer of the same class and number of elements, on the device.

function copy_from (self, source, varargin)
  __yoke__ ("buffer_copy", self, source, varargin{:});
endfunction
