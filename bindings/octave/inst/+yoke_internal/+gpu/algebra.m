## Products, norms and diagonals of gpuArrays.

function result = algebra (name, varargin)
  result = feval (["do_", name], varargin{:});
endfunction

function c = do_mtimes (a, b)
  if (isscalar (a) || isscalar (b))
    c = a .* b;
    return;
  elseif (! ismatrix (a) || ! ismatrix (b) || columns (a) != rows (b))
    error ("yoke:argument", "operator *: nonconformant arguments (op1 is %s, op2 is %s)",
           yoke_internal.shape (size (a)), yoke_internal.shape (size (b)));
  endif
  element = yoke_internal.gpu.sample (a) * yoke_internal.gpu.sample (b);
  ## Octave multiplies integers as doubles.
  factors = yoke_internal.gpu.alike (@(~, ~) merge (isfloat (element), element, 1), {a, b});
  c = yoke_internal.gpu.converted (__yoke__ ("array_product", factors{:}), real (element));
endfunction

function c = do_mrdivide (a, b)
  if (! isscalar (b))
    yoke_internal.needs_gather ("mrdivide");
  endif
  c = a ./ b;
endfunction

function c = do_mldivide (a, b)
  if (! isscalar (a))
    yoke_internal.needs_gather ("mldivide");
  endif
  c = b ./ a;
endfunction

function c = do_mpower (a, b)
  if (isscalar (a) && isscalar (b))
    c = a .^ b;
  elseif (! issquare (a) || ! isscalar (b) || isobject (b) || ! isindex (b))
    yoke_internal.needs_gather ("mpower");
  elseif (b == 1)
    c = a;
  elseif (mod (b, 2) == 1)
    c = a * do_mpower (a, b - 1);
  else
    c = do_mpower (a * a, b / 2);
  endif
endfunction

function d = do_dot (x, y, varargin)
  if (nargin == 2 && isvector (x) && isvector (y))
    x = x(:);
    y = y(:);
  endif
  if (! size_equal (x, y))
    error ("yoke:argument", "dot: sizes of X and Y must match, got %s and %s",
           yoke_internal.shape (size (x)), yoke_internal.shape (size (y)));
  endif
  d = sum (conj (x) .* y, varargin{:});
endfunction

function n = do_norm (x, p = 2, varargin)
  if (nargin > 2)
    yoke_internal.needs_gather ("norm");
  elseif (! isfloat (x) || ! ismatrix (x))
    error ("yoke:argument", "norm: X must be a numeric matrix or vector");
  endif
  is_flat = isvector (x) || isempty (x) || strcmpi (p, "fro");
  if (ischar (p))
    p = [2, Inf, -Inf](strcmpi (p, {"fro", "inf", "-inf"}));
  endif
  if (! isscalar (p))
    yoke_internal.needs_gather ("norm");
  elseif (isempty (x))
    n = sum (abs (x(:)));
  elseif (is_flat)
    n = __yoke__ ("array_norm", x, 0, gather (p));
  elseif (p == 1 || p == Inf)
    n = __yoke__ ("array_norm", sum (abs (x), 1 + (p == Inf)), 0, Inf);
  else
    error ("yoke:unsupported", "this norm of a matrix needs its singular values: use gather");
  endif
endfunction

function t = do_trace (x)
  if (! issquare (x))
    error ("yoke:argument", "trace: only valid on square matrix");
  endif
  t = sum (x(1:rows (x) + 1:end));
endfunction

function d = do_diag (x, k = 0)
  check_diagonal ("diag", x, k);
  if (isvector (x))
    side = numel (x) + abs (k);
    d = zeros (side, "like", x);
    d(diagonal (side, side, k)) = x;
  else
    d = x(diagonal (rows (x), columns (x), k))(:);
  endif
endfunction

function places = diagonal (height, width, k)
  count = min (height + min (k, 0), width - max (k, 0));
  places = 1 + max (k, 0) * height - min (k, 0) + (0:count-1) * (height + 1);
endfunction

function x = do_tril (x, k = 0)
  check_diagonal ("tril", x, k);
  x = __yoke__ ("array_band", x, -rows (x), max (min (k, columns (x)), -rows (x)));
endfunction

function x = do_triu (x, k = 0)
  check_diagonal ("triu", x, k);
  x = __yoke__ ("array_band", x, max (min (k, columns (x)), -rows (x)), columns (x));
endfunction

function check_diagonal (name, x, k)
  if (! ismatrix (x) || ! isscalar (k) || isobject (k) || k != fix (k))
    error ("yoke:argument", "%s takes a 2-D gpuArray and a whole number", name);
  endif
endfunction
