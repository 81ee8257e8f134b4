## u.fill (value)
## u.fill (value, "queue", q)
##
## Set every element, on the device.

function fill (self, value, varargin)
  __yoke__ ("buffer_fill", self, as_elements (self, value), varargin{:});
endfunction
