## x after x(SUBS{:}) = VALUE, where x or the value is a gpuArray.  As with a
## matrix, x may change its class, and grows to hold subscripts past its end.

function x = assign (x, subs, value)
  if (isempty (subs))
    error ("yoke:argument", "an assignment needs a subscript");
  endif
  both = yoke_internal.gpu.alike (@assigned, {x, value});
  [x, value] = both{:};
  mask = subs{1};
  if (isscalar (subs) && isscalar (value) && islogical (mask) && numel (mask) == numel (x))
    x = __yoke__ ("array_where", reshape (mask, size (x)), value, x);
    return;
  endif
  if (! isscalar (subs) && ! any (size (x)))
    x = resize (x, colon_extents (subs, value));
  endif
  [ready, extents, counts, reaches] = yoke_internal.gpu.subscripts (x, subs);
  if (! yoke_internal.fits (value, counts, subs))
    error ("yoke:argument", "=: nonconformant arguments (op1 is %s, op2 is %s)",
           yoke_internal.shape ([ones(isscalar (subs)), counts]), yoke_internal.shape (size (value)));
  endif
  if (any (reaches > extents))
    extents = max (extents, reaches);
    x = resize (x, grown (size (x), extents));
  endif
  if (! isscalar (value))
    value = __yoke__ ("array_reshape", value, counts);
  endif
  x = __yoke__ ("array_assign", x, extents, ready, value);
endfunction

function x = assigned (x, value)
  x(2) = value;
endfunction

## In a matrix with no size yet, a colon takes its extent from the value.
function extents = colon_extents (subs, value)
  is_colon = strcmp (subs, ":");
  is_spread = is_colon | cellfun (@numel, subs) != 1;
  dims = size (value);
  if (nnz (is_spread) < numel (dims))
    dims = dims(dims != 1);
  endif
  dims(end+1:numel (subs)) = 1;
  extents = zeros (size (subs));
  extents(is_spread) = dims(1:nnz (is_spread));
  extents(! is_colon) = 0;
endfunction

function dims = grown (dims, extents)
  if (isscalar (extents) && numel (dims) == 2 && dims(1) <= 1)
    dims = [1, extents];
  elseif (isscalar (extents) && numel (dims) == 2 && dims(2) == 1)
    dims = [extents, 1];
  elseif (numel (extents) >= numel (dims))
    dims = extents;
  else
    error ("yoke:argument", "a gpuArray of size %s cannot grow by %d subscripts",
           yoke_internal.shape (dims), numel (extents));
  endif
endfunction
