## Usage: random_arrays.m CASES [SEED]
## Random expressions give the same class, size and values for gpuArrays as for matrices.

1;

function one = pick (choices)
  one = choices{randi (numel (choices))};
endfunction

function x = random_matrix (dims, kind)
  x = round (8 * randn (dims)) / 2;
  if (any (strcmp (kind, {"double", "single"})))
    x(rand (dims) < 0.1) = pick ({NaN, Inf, 0});
  elseif (strcmp (kind, "logical"))
    x = x > 0;
  elseif (strcmp (kind, "complex"))
    x = complex (x, 1 + randi (3, dims));
    return;
  else
    x *= pick ({1, 30});
  endif
  x = cast (x, kind);
endfunction

function x = assigned (x, value, varargin)
  x(varargin{:}) = value;
endfunction

function x = removed (x, varargin)
  subs = varargin;
  x(subs{:}) = [];
endfunction

function both = with_places (f, varargin)
  [values, places] = f (varargin{:});
  both = [double(values(:)); places(:)];
endfunction

## Each takes x and y, which broadcast, and a dimension.
function forms = expressions ()
  forms = {@(x, y, d) x + y, @(x, y, d) x - y, @(x, y, d) x .* y, @(x, y, d) x ./ y, ...
    @(x, y, d) 2.5 * x - 1, @(x, y, d) 7 ./ x, @(x, y, d) x / 3, @(x, y, d) x .^ 2, @(x, y, d) -x, ...
    @(x, y, d) x == y, @(x, y, d) real (x) < real (y), @(x, y, d) real (x) >= 0.5, ...
    @(x, y, d) x != 0 & y == 0, @(x, y, d) ! (x == y) | isnan (x), @(x, y, d) abs (x), ...
    @(x, y, d) max (real (x), real (y)), @(x, y, d) min (real (x), 1.5), @(x, y, d) round (real (x)), ...
    @(x, y, d) mod (x, y), @(x, y, d) rem (x, 3), @(x, y, d) floor (real (x) / 2), ...
    @(x, y, d) sqrt (min (real (x), 9)), @(x, y, d) exp (x / 64) + sign (real (y)), ...
    @(x, y, d) int8 (real (x) * 20), @(x, y, d) uint8 (real (x)), @(x, y, d) single (x), ...
    @(x, y, d) sum (x), @(x, y, d) sum (x, d), @(x, y, d) prod (sign (real (x)), d), ...
    @(x, y, d) mean (x, d), @(x, y, d) sumsq (x, d), @(x, y, d) cumsum (real (x), d), ...
    @(x, y, d) std (x(:)), @(x, y, d) any (x, d), @(x, y, d) all (x), @(x, y, d) nnz (x), ...
    @(x, y, d) max (real (x)), @(x, y, d) with_places (@min, real (x), [], d), ...
    @(x, y, d) with_places (@max, real (x)(:)), @(x, y, d) cummax (double (real (x)), d), ...
    @(x, y, d) sort (real (x), d), @(x, y, d) with_places (@sort, real (x), "descend"), ...
    @(x, y, d) find (x), @(x, y, d) find (real (x) > 0, 2, "last"), @(x, y, d) with_places (@find, x), ...
    @(x, y, d) norm (x(isfinite (x))(:)), @(x, y, d) norm (x(isfinite (x))(:), 1), ...
    @(x, y, d) dot (x(:), x(:)), @(x, y, d) x(:, :) * double (x(:, :))', @(x, y, d) diff (x, 1, d), ...
    @(x, y, d) x(end, :), @(x, y, d) x(:, end:-2:1), @(x, y, d) x([end, 1, 1]), ...
    @(x, y, d) x([1, end, 1], [end, 1, 1, 1], :), @(x, y, d) x(real (x) > 0), ...
    @(x, y, d) x(find (x), 1), @(x, y, d) x(:, any (x(:, :), 1)), ...
    @(x, y, d) assigned (x, 3, 1, ":"), @(x, y, d) assigned (x, 0.5, real (x) > 0), ...
    @(x, y, d) assigned (x, x(end:-1:1), 1:numel (x)), @(x, y, d) assigned (x, y(1), [1, 1, 3], 2), ...
    @(x, y, d) assigned (x, x(real (x) < 0) + 1, real (x) < 0), ...
    @(x, y, d) assigned (x(:), y(1), numel (x) + 2), @(x, y, d) removed (x, ":", 1), ...
    @(x, y, d) [x, x], @(x, y, d) [x(:); y(:); []], @(x, y, d) cat (d, x, x), @(x, y, d) x(:, :)', ...
    @(x, y, d) permute (x, [3, 1, 2]), @(x, y, d) reshape (x, 1, []), @(x, y, d) repmat (x, 2, d), ...
    @(x, y, d) circshift (x, 2, d), @(x, y, d) flip (x, d), @(x, y, d) tril (x(:, :), d - 2), ...
    @(x, y, d) diag (x(:, :), d - 2), @(x, y, d) squeeze (x), ...
    @(x, y, d) merge (x == 0, x + 1, x)};
endfunction

args = str2double ([argv(); {"1"}]);
rand ("state", args(2));
randn ("state", args(2));
forms = expressions ();
kinds = {"double", "double", "single", "single", "int8", "uint8", "int32", "logical", "complex"};
sizes = {[3, 4], [5, 1], [1, 6], [1, 1], [2, 3, 2], [0, 3], [0, 0], [37, 9]};
compared = wrong = 0;
for turn = randperm (max (args(1), numel (forms)), args(1))
  form = forms{1 + mod (turn, numel (forms))};
  dims = pick (sizes);
  x = random_matrix (dims, pick (kinds));
  y = random_matrix (merge (rand (size (dims)) < 0.7, dims, 1), pick ({pick(kinds), "double"}));
  d = randi (3);
  try
    expected = full (form (x, y, d));
  catch
    continue;
  end_try_catch
  compared += 1;
  try
    found = gather (form (gpuArray (x), pick ({y, gpuArray(y)}), d));
    assert (agrees (found, expected), "got %s %s", class (found), disp (found));
  catch failure
    wrong += 1;
    printf ("%s with d = %d: %s\n", func2str (form), d, failure.message);
    x, y, expected
  end_try_catch
endfor
printf ("%d of %d cases agree\n", compared - wrong, compared);
exit (wrong > 0 || compared < args(1) / 2);
