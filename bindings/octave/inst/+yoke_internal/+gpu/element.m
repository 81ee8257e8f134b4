## A function of arrayfun's scalars, which is that function of the whole gpuArrays
## behind them.  Asking for a scalar's truth is a branch: see trace_paths.

function result = element (name, varargin)
  for at = 1:numel (varargin)
    if (strcmp (builtin ("class", varargin{at}), "yoke_element"))
      varargin{at} = struct (varargin{at}).array;
    elseif (! isscalar (varargin{at}) && ! strcmp (name, "isa"))
      refuse (name);
    endif
  endfor
  x = varargin{1};
  switch (name)
    case "logical"
      result = yoke_internal.gpu.branch (x != 0);
      return;
    case {"class", "isa", "isnumeric", "isfloat", "isinteger", "islogical", "isbool", "isreal", ...
          "iscomplex"}
      result = feval (name, __yoke__ ("zero_like", x), varargin{2:end});
      return;
    case {"horzcat", "vertcat", "cat", "subsref", "subsindex", "colon"}
      refuse (name);
    case {"mtimes", "mpower", "mrdivide", "mldivide"}
      result = feval (name(2:end), varargin{:});
    case "isequal"
      result = eq (varargin{:});
    case {"max", "min"}
      result = feval (name, x, varargin{end});
    case {"any", "all", "nnz", "sum", "prod", "norm", "transpose", "ctranspose"}
      result = of_one_scalar (name, varargin{:});
    otherwise
      result = feval (name, varargin{:});
  endswitch
  result = yoke_element (result);
endfunction

function y = of_one_scalar (name, x)
  switch (name)
    case "nnz"
      y = double (x != 0);
    case "norm"
      y = abs (x);
    case "transpose"
      y = x;
    case "ctranspose"
      y = conj (x);
    otherwise
      y = feval (name, x, ndims (x) + 1);
  endswitch
endfunction

function refuse (name)
  error ("yoke:unsupported", ["arrayfun on a gpuArray takes a function of scalars, but this ", ...
                              "one uses %s with a matrix: use gather"], name);
endfunction
