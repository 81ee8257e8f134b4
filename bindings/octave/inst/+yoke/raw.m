## yoke.raw (x)
##
## Pass the bytes of a matrix or buffer to a kernel, whatever the type of its
## parameter: uint16 for a half*, say, or a real 2-by-N matrix for a float2*.
##
## See also: yoke.kernel.

function marked = raw (x)
  if (nargin != 1)
    error ("yoke:argument", "yoke.raw takes one argument");
  endif
  marked = struct ("yoke_marker", "raw", "value", {x});
endfunction
