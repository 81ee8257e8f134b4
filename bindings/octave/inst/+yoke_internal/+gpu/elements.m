## The element-wise functions of a gpuArray that take more than one of the MEX
## file's operations, and its conversions.

function result = elements (name, varargin)
  switch (name)
    case {"mod", "rem", "bitand", "bitor", "bitxor"}
      operands = yoke_internal.gpu.alike (str2func (name), varargin);
      result = feval (merge (name(1) == "b", "bits", "remainder"), name, operands{:});
    case {"merge", "ifelse"}
      result = choice (varargin{:});
    case {"isequal", "isequaln"}
      result = all (cellfun (@(x) same (varargin{1}, x, name(end) == "n"), varargin(2:end)));
    case "ldivide"
      result = varargin{2} ./ varargin{1};
    case "gamma"
      result = gamma_of (varargin{:});
    case "gammaln"
      result = lgamma (varargin{:});
    case "complex"
      result = paired (varargin{:});
    case "bsxfun"
      result = feval (varargin{:});
    case "full"
      result = varargin{1};
    case "logical"
      result = truth (varargin{:});
    case "cast"
      result = cast_to (varargin{:});
    otherwise
      result = cast_to (varargin{:}, name);
  endswitch
endfunction

function x = cast_to (x, name, like)
  if (nargin == 3 && strcmp (name, "like"))
    element = yoke_internal.gpu.sample (like);
    x = yoke_internal.gpu.converted (x, element, merge (isobject (like), {like}, {x}){1});
  elseif (strcmp (name, "logical"))
    x = x != 0;
  else
    x = yoke_internal.gpu.converted (x, yoke_internal.zero (name));
  endif
endfunction

## `if` calls logical until it gets a matrix, so that of a logical gpuArray is one.
function x = truth (x)
  if (islogical (x))
    x = gather (x);
  elseif (isfloat (x) && any (isnan (x)(:)))
    error ("yoke:argument", "logical: NaN can't be converted to logical value");
  else
    x = x != 0;
  endif
endfunction

function z = paired (x, varargin)
  if (nargin == 1)
    z = yoke_internal.gpu.converted (x, complex (yoke_internal.gpu.sample (x)));
  else
    z = __yoke__ ("array_apply", "complex", x, varargin{:});
  endif
endfunction

## Octave gives infinity at the poles, where C gives NaN.
function y = gamma_of (x)
  y = __yoke__ ("array_apply", "gamma", x);
  y = yoke_internal.gpu.where (x < 0 & x == floor (x), gamma (-1), y);
endfunction

function result = bits (name, x, y)
  if (isfloat (x))
    result = cast (bits (name, uint64 (fix (x)), uint64 (fix (y))), classUnderlying (x));
  else
    result = __yoke__ ("array_apply", name, x, y);
  endif
endfunction

## Octave takes a quotient that is within rounding of a whole number for one.
function r = remainder (name, x, y)
  where = @yoke_internal.gpu.where;
  is_mod = strcmp (name, "mod");
  if (isinteger (x))
    r = __yoke__ ("array_apply", name, x, y);
    r = where (y == 0, x * is_mod, r);
    return;
  endif
  q = x ./ y;
  whole = round (q);
  r = x - y .* feval (merge (is_mod, "floor", "fix"), q);
  r = where (y != round (y) & abs ((q - whole) ./ whole) < eps (classUnderlying (x)), 0, r);
  if (is_mod)
    r = where (y == 0, x, where (signbit (y), -abs (r), abs (r)));
  else
    r = where (y == 0, NaN, where (signbit (x), -abs (r), abs (r)));
  endif
endfunction

function result = choice (mask, yes, no)
  if (! islogical (mask))
    error ("yoke:argument", "merge: first argument must be logical");
  elseif (isscalar (mask) && ! isobject (mask))
    result = {no, yes}{1 + mask};
  else
    result = yoke_internal.gpu.where (mask, yes, no);
  endif
endfunction

function answer = same (x, y, is_nan_equal)
  is_number = @(v) isnumeric (v) || islogical (v) || ischar (v);
  answer = is_number (x) && is_number (y) && size_equal (x, y);
  if (answer)
    is_equal = x == y;
    if (is_nan_equal)
      is_equal |= x != x & y != y;
    endif
    answer = gather (all (is_equal(:)));
  endif
endfunction
