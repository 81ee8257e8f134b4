## The strided block that the subscripts SUBS pick in a buffer of size DIMS: AXES
## has a count over a stride for each, and SHAPE is the size of the result.
##
## AXES is empty if they pick no such block: if one is uneven, empty or invalid.

function [axes, start, shape] = block (dims, subs)
  [axes, start, shape] = deal ([]);
  if (isempty (subs) || numel (subs) > 8)
    return;
  endif
  extents = yoke_internal.fold (dims, numel (subs));
  ranges = zeros (numel (subs), 3);
  for at = 1:numel (subs)
    index = subs{at};
    if (ischar (index) && strcmp (index, ":"))
      index = 1:extents(at);
    elseif (islogical (index))
      index = find (index);
    endif
    if (isempty (index) || ! isnumeric (index) || ! isindex (index, extents(at)))
      return;
    endif
    range = yoke_internal.as_range (double (index));
    if (isempty (range))
      return;
    endif
    ranges(at, :) = range;
  endfor
  strides = cumprod ([1, extents(1:end-1)]);
  start = 1 + strides * (ranges(:, 1) - 1);
  shape = ranges(:, 3)';
  axes = [shape; strides .* ranges(:, 2)'];
  if (isscalar (subs))
    shape = yoke_internal.linear_shape (dims, subs{1}, shape);
  endif
endfunction
