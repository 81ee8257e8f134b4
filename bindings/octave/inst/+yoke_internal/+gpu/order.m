## Sorting and searching a gpuArray.

function varargout = order (name, x, varargin)
  if (! isobject (x) || (iscomplex (x) && ! strcmp (name, "find")))
    yoke_internal.needs_gather (name);
  endif
  [varargout{1:max (nargout, 1)}] = feval (["do_", name], x, varargin{:});
endfunction

function [sorted, places] = do_sort (x, varargin)
  is_mode = cellfun ("ischar", varargin);
  mode = [varargin(is_mode), {"ascend"}]{1};
  if (nnz (is_mode) > 1 || ! any (strcmpi (mode, {"ascend", "descend"})))
    error ("yoke:argument", "sort: MODE must be either \"ascend\" or \"descend\"");
  endif
  dim = yoke_internal.gpu.dimension ("sort", x, varargin{! is_mode});
  if (nargout < 2)
    sorted = __yoke__ ("array_sort", x, dim, strcmpi (mode, "descend"));
  else
    [sorted, places] = __yoke__ ("array_sort", x, dim, strcmpi (mode, "descend"));
    places = double (places) + 1;
  endif
endfunction

function [places, column, values] = do_find (x, limit = Inf, direction = "first")
  if (! isscalar (limit) || ! (limit == Inf || isindex (limit)))
    error ("yoke:argument", "find: N must be an integer");
  elseif (! any (strcmp (direction, {"first", "last"})))
    error ("yoke:argument", "find: DIRECTION must be \"first\" or \"last\"");
  endif
  places = __yoke__ ("array_find", x);
  count = min (numel (places), double (gather (limit)));
  skipped = strcmp (direction, "last") * (numel (places) - count);
  shape = yoke_internal.found_shape (size (x), count);
  places = double (reshape (places(skipped+1:skipped+count), shape)) + 1;
  if (nargout > 2)
    values = reshape (x(places), shape);
  endif
  if (nargout > 1)
    column = ceil (places / rows (x));
    places -= (column - 1) * rows (x);
  endif
endfunction

function m = do_median (x, varargin)
  if (! isfloat (x) || isempty (x))
    yoke_internal.needs_gather ("median");
  endif
  dim = yoke_internal.gpu.dimension ("median", x, varargin{:});
  middle = ceil (size (x, dim) / 2):floor (size (x, dim) / 2) + 1;
  m = mean (yoke_internal.gpu.along (sort (x, dim), dim, middle), dim);
  m = yoke_internal.gpu.where (any (isnan (x), dim), NaN, m);
endfunction
