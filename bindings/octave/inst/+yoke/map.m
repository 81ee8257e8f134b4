## G = yoke.map (code, name, value, ...)
## G = yoke.map (code, name, value, ..., class)
##
## Your own C for each element.  The values are gpuArrays, matrices or numbers,
## and broadcast.  The result has their common class, unless one is given.
##
##   yoke.map ("x > 0 ? x : a * expm1(x)", "x", X, "a", 0.1)
##
## See also: yoke.reduce, yoke.scan, gpuArray.

function result = map (code, varargin)
  element = [];
  if (mod (numel (varargin), 2) == 1 && ischar (varargin{end}))
    element = yoke_internal.zero (varargin{end});
    varargin(end) = [];
  endif
  if (numel (varargin) < 2)
    error ("yoke:argument", "yoke.map takes its code, then a name and a gpuArray");
  endif
  result = __yoke__ ("array_map", code, element, varargin{:});
endfunction
