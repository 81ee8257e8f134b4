## R = yoke.reduce (code, identity, G)
## R = yoke.reduce (code, identity, G, dim)
##
## Combine the elements of a gpuArray along a dimension, as sum does, with your
## own C.  The code combines `a` and `b`, in any order and grouping.  identity
## is the number that changes nothing.
##
##   yoke.reduce ("max(a, b)", 0, abs (X - Y)(:))
##
## See also: yoke.map, yoke.scan, gpuArray.

function result = reduce (code, identity, x, varargin)
  if (nargin < 3)
    error ("yoke:argument", "yoke.reduce takes its code, an identity and a gpuArray");
  endif
  dim = yoke_internal.gpu.dimension ("yoke.reduce", x, varargin{:});
  result = __yoke__ ("array_combine", x, dim, code, identity, false);
endfunction
