## A vector of valid indices as [first, step, count], or [] if they are not evenly
## spaced; and the greatest of them.  A range is never expanded.

function [range, reach] = as_range (index)
  count = numel (index);
  if (count < 2)
    range = [max([index(:); 1]), 1, count];
  elseif (index(2) != index(1)
          && (! isempty (strfind (typeinfo (index), "range")) || ! any (diff (diff (index(:))))))
    range = [index(1), index(2) - index(1), count];
  else
    range = [];
    reach = max (index(:));
    return;
  endif
  reach = (count > 0) * max (range(1), range(1) + range(2) * (count - 1));
endfunction
