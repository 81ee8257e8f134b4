## yoke.out (x)
##
## Mark a kernel's matrix or buffer argument as only written, so that it is not
## uploaded.  Elements that the kernel leaves unwritten are unspecified.
##
## See also: yoke.readonly, yoke.inout, yoke.kernel.

function marked = out (x)
  if (nargin != 1)
    error ("yoke:argument", "yoke.out takes one argument");
  endif
  marked = struct ("yoke_marker", "out", "value", {x});
endfunction
