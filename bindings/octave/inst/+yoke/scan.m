## R = yoke.scan (code, identity, G)
## R = yoke.scan (code, identity, G, dim)
##
## The running combination of a gpuArray's elements, as cumsum gives, with your
## own C.  The code combines `a` and `b`, in any grouping.  identity is the
## number that changes nothing.
##
## See also: yoke.map, yoke.reduce, gpuArray.

function result = scan (code, identity, x, varargin)
  if (nargin < 3)
    error ("yoke:argument", "yoke.scan takes its code, an identity and a gpuArray");
  endif
  dim = yoke_internal.gpu.dimension ("yoke.scan", x, varargin{:});
  result = __yoke__ ("array_combine", x, dim, code, identity, true);
endfunction
