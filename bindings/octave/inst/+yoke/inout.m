## yoke.inout (x)
##
## Mark a kernel's matrix or buffer argument as read and written, whatever its
## parameter says.  It is returned.
##
## See also: yoke.readonly, yoke.out, yoke.kernel.

function marked = inout (x)
  if (nargin != 1)
    error ("yoke:argument", "yoke.inout takes one argument");
  endif
  marked = struct ("yoke_marker", "inout", "value", {x});
endfunction
