## yoke.null ()
##
## A null pointer, for a kernel's pointer parameter that it does not use.
##
## See also: yoke.kernel.

function marked = null ()
  marked = struct ("yoke_marker", "null", "value", []);
endfunction
