## The functions that move a gpuArray's elements without changing them.

function result = arrange (name, varargin)
  if (! any (strcmp (name, {"horzcat", "vertcat", "cat"})))
    [varargin{2:end}] = gather (varargin{2:end});
    if (! isobject (varargin{1}))
      result = feval (name, varargin{:});
      return;
    endif
  endif
  result = feval (["do_", name], varargin{:});
endfunction

function x = do_reshape (x, varargin)
  is_open = cellfun ("isempty", varargin);
  varargin(is_open) = 1;
  dims = double ([varargin{:}]);
  if (numel (dims) < 2 || nnz (is_open) > 1)
    error ("yoke:argument", "reshape: SIZE must have 2 or more dimensions, and at most one []");
  endif
  dims(is_open) = floor (numel (x) / max (prod (dims), 1));
  if (prod (dims) != numel (x))
    error ("yoke:argument", "reshape: can't reshape %s array to %s array",
           yoke_internal.shape (size (x)), yoke_internal.shape (dims));
  endif
  x = __yoke__ ("array_reshape", x, dims);
endfunction

function x = do_vec (x, dim = 1)
  x = __yoke__ ("array_reshape", x, [ones(1, dim - 1), numel(x), 1]);
endfunction

function x = do_squeeze (x)
  if (ndims (x) > 2)
    x = __yoke__ ("array_reshape", x, [size(x)(size (x) != 1), 1]);
  endif
endfunction

function x = do_permute (x, order)
  if (numel (order) < ndims (x) || ! isequal (sort (order(:))', 1:numel (order)))
    error ("yoke:argument", "permute: PERM is not a valid permutation vector");
  endif
  x = __yoke__ ("array_permute", x, order);
endfunction

function x = do_ipermute (x, order)
  inverse(order) = 1:numel (order);
  x = do_permute (x, inverse);
endfunction

function x = do_transpose (x)
  if (! ismatrix (x))
    error ("yoke:argument", "transpose not defined for N-D objects");
  endif
  x = __yoke__ ("array_permute", x, [2, 1]);
endfunction

function x = do_ctranspose (x)
  x = do_transpose (x);
  if (iscomplex (x))
    x = conj (x);
  endif
endfunction

function x = do_repmat (x, varargin)
  times = max (double ([varargin{:}]), 0);
  x = __yoke__ ("array_tile", x, repmat (times, 1, 1 + isscalar (times)));
endfunction

function y = do_resize (x, varargin)
  dims = double ([varargin{:}]);
  dims = repmat (dims, 1, 1 + isscalar (dims));
  dims(end+1:ndims (x)) = 1;
  y = zeros (dims, "like", x);
  kept = arrayfun (@(n) 1:n, min (dims, size (x, 1:numel (dims))), "UniformOutput", false);
  if (! isempty (x) && ! isempty (y))
    y(kept{:}) = x(kept{:});
  endif
endfunction

function x = do_flip (x, varargin)
  dim = yoke_internal.gpu.dimension ("flip", x, varargin{:});
  x = yoke_internal.gpu.along (x, dim, size (x, dim):-1:1);
endfunction

function x = do_fliplr (x)
  x = do_flip (x, 2);
endfunction

function x = do_flipud (x)
  x = do_flip (x, 1);
endfunction

function x = do_circshift (x, shifts, varargin)
  dims = 1:numel (shifts);
  if (isscalar (shifts))
    dims = yoke_internal.gpu.dimension ("circshift", x, varargin{:});
  endif
  if (any (shifts != fix (shifts)) || (nargin > 2 && ! isscalar (shifts)))
    error ("yoke:argument", "circshift: N must be integers, and one integer if DIM is given");
  endif
  for at = 1:numel (dims) * ! isempty (x)
    n = size (x, dims(at));
    cut = n - mod (double (shifts(at)), n);
    x = do_cat (dims(at), yoke_internal.gpu.along (x, dims(at), cut+1:n),
                yoke_internal.gpu.along (x, dims(at), 1:cut));
  endfor
endfunction

function x = do_horzcat (varargin)
  x = joined ("horzcat", 2, varargin);
endfunction

function x = do_vertcat (varargin)
  x = joined ("vertcat", 1, varargin);
endfunction

function x = do_cat (dim, varargin)
  if (! isscalar (dim) || isobject (dim) || ! isindex (dim))
    error ("yoke:argument", "cat: DIM must be a valid dimension");
  endif
  x = joined ("cat", dim, varargin);
endfunction

## [] is always left out.  Between brackets, so is an empty row or column that does not fit.
function x = joined (name, dim, parts)
  parts = yoke_internal.gpu.alike (@horzcat, parts);
  rank = max ([dim, cellfun(@ndims, parts)]);
  sizes = cell2mat (cellfun (@(part) size (part, 1:rank), parts', "UniformOutput", false));
  others = sizes(:, [1:dim-1, dim+1:rank]);
  is_flat = all (sizes(:, 3:end) == 1, 2);
  is_kept = ! (is_flat & ! any (sizes(:, 1:2), 2));
  if (! strcmp (name, "cat") && rows (unique (others(is_kept, :), "rows")) > 1)
    is_kept &= ! (is_flat & sum (sizes(:, 1:2), 2) == 1);
  endif
  first = find (is_kept, 1);
  if (isempty (first))
    x = reshape (parts{1}, 0, 0);
    return;
  endif
  misfit = find (is_kept & any (others != others(first, :), 2), 1);
  if (misfit)
    yoke_internal.refuse (name, "yoke:argument", "%s: dimensions mismatch (%s vs %s)", name,
                          yoke_internal.shape (size (parts{first})),
                          yoke_internal.shape (size (parts{misfit})));
  endif
  x = __yoke__ ("array_concat", rank, dim, parts{is_kept});
endfunction
