## The COUNT elements from START on that the subscripts SUBS span in a matrix of
## size DIMS.  PLACES, shaped as the result of indexing, counts from START.

function [places, start, count] = span (dims, subs)
  if (isempty (subs))
    subs = repmat ({":"}, size (dims));
  endif
  extents = yoke_internal.fold (dims, numel (subs));
  places = 1;
  for axis = 1:numel (subs)
    steps = (pick (extents(axis), subs{axis}) - 1) * prod (extents(1:axis-1));
    places = places + reshape (steps, [ones(1, axis - 1), numel(steps), 1]);
  endfor
  if (isscalar (subs))
    places = reshape (places, yoke_internal.linear_shape (dims, subs{1}, numel (places)));
  endif
  start = 1;
  count = 0;
  if (! isempty (places))
    start = min (places(:));
    count = max (places(:)) - start + 1;
    places -= start - 1;
  endif
endfunction

function picked = pick (extent, subscript)
  try
    picked = (1:extent)(subscript);
  catch failure
    error ("yoke:argument", "a buffer's %s", failure.message);
  end_try_catch
endfunction
