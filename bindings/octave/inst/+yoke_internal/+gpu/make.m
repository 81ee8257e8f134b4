## zeros (..., "like", G) and its kin, which make a gpuArray on G's device.

function result = make (name, varargin)
  if (numel (varargin) < 2 || ! strcmp (varargin{end-1}, "like") || ! isobject (varargin{end}))
    result = yoke_internal.by_values (name, varargin{:});
    return;
  endif
  like = varargin{end};
  dims = cellfun (@(n) double (gather (n)), varargin(1:end-2), "UniformOutput", false);
  dims = max ([dims{:}, ones(isempty (dims))], 0);
  dims = repmat (dims, 1, 1 + isscalar (dims));
  element = __yoke__ ("zero_like", like);
  if (strncmp (name, "rand", 4))
    ## The seed comes from Octave's own generator, so that rand ("state", n) repeats a run.
    seed = typecast (uint32 (floor (2^32 * rand (1, 2))), "uint64");
    result = __yoke__ ("array_random", like, dims, element, name, seed);
  elseif (any (strcmp (name, {"true", "false"})))
    result = __yoke__ ("array_full", like, dims, feval (name));
  else
    value = feval (name, 1, 1, merge (islogical (element), "double", class (element)));
    value = cast (value, class (element));
    if (iscomplex (element))
      value = complex (value);
    endif
    result = __yoke__ ("array_full", like, dims, value);
  endif
endfunction
