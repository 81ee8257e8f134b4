## Answers a question about the size or the class of a buffer or a gpuArray, as
## Octave would for its matrix.  No data moves.

function varargout = by_shape (name, self, varargin)
  dims = dims_of (self);
  switch (name)
    case "size"
      varargout = sizes (dims, nargout, [varargin{:}]);
      return;
    case "numel"
      answer = prod (dims);
    case "end"
      extents = yoke_internal.fold (dims, varargin{2});
      answer = extents(varargin{1});
    case "ndims"
      answer = numel (dims);
    case "length"
      answer = max (dims) * all (dims);
    case "rows"
      answer = dims(1);
    case "columns"
      answer = dims(2);
    case "isempty"
      answer = ! all (dims);
    case {"isscalar", "isvector", "isrow", "iscolumn", "ismatrix", "issquare"}
      ## Sizes past 1 all count alike here, but for being equal or not.
      small = min (dims, 2);
      small(2) += dims(2) > 1 && dims(2) != dims(1);
      answer = feval (name, false (small));
    case "size_equal"
      answer = all (cellfun (@(x) isequal (dims_of (x), dims), varargin));
    case "sizeof"
      answer = prod (dims) * sizeof (__yoke__ ("zero_like", self));
    otherwise
      answer = feval (name, __yoke__ ("zero_like", self));
  endswitch
  varargout = {answer};
endfunction

function dims = dims_of (x)
  if (isa (x, "yoke.buffer") || isa (x, "gpuArray"))
    dims = struct (x).dims;
  else
    dims = size (x);
  endif
endfunction

function results = sizes (dims, count, asked)
  if (! isempty (asked))
    dims(end+1:max (asked)) = 1;
    dims = dims(asked);
  endif
  results = {dims};
  if (count > 1)
    results = num2cell (yoke_internal.fold (dims, count));
  endif
endfunction
