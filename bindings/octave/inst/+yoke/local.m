## yoke.local (bytes)
##
## The argument for a kernel's __local pointer: so many bytes for each group.
##
## See also: yoke.kernel.

function marked = local (bytes)
  if (nargin != 1)
    error ("yoke:argument", "yoke.local takes one argument");
  endif
  marked = struct ("yoke_marker", "local", "value", {bytes});
endfunction
