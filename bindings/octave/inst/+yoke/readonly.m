## yoke.readonly (x)
##
## Mark a kernel's matrix or buffer argument as only read, though its parameter
## is not const.  It is not copied back, and not returned.
##
## See also: yoke.inout, yoke.out, yoke.kernel.

function marked = readonly (x)
  if (nargin != 1)
    error ("yoke:argument", "yoke.readonly takes one argument");
  endif
  marked = struct ("yoke_marker", "readonly", "value", {x});
endfunction
