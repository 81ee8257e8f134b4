## Reductions and running totals of a gpuArray, along one dimension.

function varargout = reductions (name, x, varargin)
  if (any (strcmp (name, {"max", "min"})))
    [varargout{1:max (nargout, 1)}] = extreme (name, x, varargin{:});
  elseif (nargout > 1 || ! isobject (x))
    yoke_internal.needs_gather (name);
  elseif (isempty (x) && ! strcmp (name, "nnz"))
    ## Octave's rules for empty matrices differ by function and version, and there is no data to move.
    result = yoke_internal.by_values (name, x, varargin{:});
    varargout = {yoke_internal.gpu.converted(result, yoke_internal.gpu.sample (result), x)};
  elseif (any (strcmp (name, {"sum", "prod", "cumsum", "cumprod", "cummax", "cummin"})))
    varargout = {total(name, x, varargin{:})};
  else
    varargout = {feval(["do_", name], x, varargin{:})};
  endif
endfunction

## Integers are added as doubles, and converted if Octave's result is an integer.
function result = total (name, x, varargin)
  options = varargin(strcmp (varargin, "double"));
  varargin(strcmp (varargin, "double")) = [];
  dim = yoke_internal.gpu.dimension (name, x, varargin{:});
  element = feval (name, real (yoke_internal.gpu.sample (x)), options{:});
  is_exact = isfloat (element) || any (strcmp (name, {"cummax", "cummin"}));
  x = yoke_internal.gpu.converted (x, merge (is_exact, element, 1));
  if (strncmp (name, "cum", 3))
    result = __yoke__ ("array_scan", x, dim, name(4:end));
  else
    result = __yoke__ ("array_reduce", x, dim, name);
  endif
  result = yoke_internal.gpu.converted (result, element);
endfunction

function x = as_float (x)
  if (! isfloat (x))
    x = double (x);
  endif
endfunction

function y = squared_magnitude (x)
  if (iscomplex (x))
    y = real (x) .^ 2 + imag (x) .^ 2;
  else
    y = x .* x;
  endif
endfunction

function s = do_sumsq (x, varargin)
  s = sum (squared_magnitude (as_float (x)), varargin{:});
endfunction

function m = do_mean (x, varargin)
  x = as_float (x);
  dim = yoke_internal.gpu.dimension ("mean", x, varargin{:});
  m = sum (x, dim) / size (x, dim);
endfunction

function v = do_var (x, weight = 0, varargin)
  if (! isempty (weight) && ! isequal (weight, 0) && ! isequal (weight, 1))
    yoke_internal.needs_gather ("var");
  endif
  x = as_float (x);
  dim = yoke_internal.gpu.dimension ("var", x, varargin{:});
  n = size (x, dim);
  v = sumsq (x - mean (x, dim), dim) / (n - (n > 1 && ! isequal (weight, 1)));
endfunction

function s = do_std (varargin)
  s = sqrt (do_var (varargin{:}));
endfunction

## For any, Octave does not count NaN as true.
function answer = do_any (x, varargin)
  dim = yoke_internal.gpu.dimension ("any", x, varargin{:});
  if (isfloat (x))
    x = x != 0 & ! isnan (x);
  endif
  answer = __yoke__ ("array_reduce", x, dim, "any");
endfunction

function answer = do_all (x, varargin)
  dim = yoke_internal.gpu.dimension ("all", x, varargin{:});
  answer = __yoke__ ("array_reduce", x, dim, "all");
endfunction

function n = do_nnz (x)
  n = double (gather (__yoke__ ("array_reduce", x, 0, "nnz")));
endfunction

function x = do_diff (x, order = 1, varargin)
  if (! isscalar (order) || ! isindex (order + 1))
    error ("yoke:argument", "diff: order K must be a non-negative integer");
  endif
  for step = 1:order
    if (isscalar (x) && isempty (varargin))
      x = x([]);
      return;
    endif
    dim = yoke_internal.gpu.dimension ("diff", x, varargin{:});
    later = yoke_internal.gpu.along (x, dim, 2:size (x, dim));
    x = later - yoke_internal.gpu.along (x, dim, 1:size (x, dim) - 1);
  endfor
endfunction

function [value, place] = extreme (name, x, y = [], varargin)
  if (nargin == 3)
    if (nargout > 1)
      error ("yoke:argument", "%s: 2 output arguments are not supported for two arrays", name);
    endif
    value = __yoke__ ("array_apply", name, x, y);
    return;
  elseif (! isempty (y))
    error ("yoke:argument", "%s: DIM goes with one array: %s (x, [], dim)", name, name);
  endif
  dim = yoke_internal.gpu.dimension (name, x, varargin{:});
  if (size (x, dim) == 0)
    value = x;
    place = zeros (size (x), "like", real (double (x)));
    return;
  endif
  if (iscomplex (x))
    yoke_internal.needs_gather (name);
  endif
  value = __yoke__ ("array_reduce", x, dim, name);
  if (nargout > 1)
    place = double (__yoke__ ("array_reduce", x, dim, ["arg", name])) + 1;
  endif
endfunction
