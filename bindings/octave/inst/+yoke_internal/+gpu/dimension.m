## The dimension that NAME works along: DIM if given, else x's first that is not 1.

function dim = dimension (name, x, dim, varargin)
  if (nargin < 3)
    dim = find ([size(x) != 1, true], 1);
    dim = merge (dim > ndims (x), 1, dim);
  elseif (nargin > 3 || ischar (dim))
    error ("yoke:unsupported", "%s of a gpuArray takes no such option: use gather", name);
  elseif (! isscalar (dim) || ! isindex (dim))
    error ("yoke:argument", "%s: DIM must be a valid dimension", name);
  endif
  dim = min (double (gather (dim)), ndims (x) + 1);
endfunction
