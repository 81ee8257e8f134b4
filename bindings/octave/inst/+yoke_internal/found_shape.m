## The size of find (x), where x has the size DIMS and COUNT elements are found.

function shape = found_shape (dims, count)
  if (all (dims == 1))
    shape = [count, count];
  elseif (isequal (dims, [0, 0]))
    shape = [0, 0];
  elseif (numel (dims) == 2 && dims(1) == 1)
    shape = [1, count];
  else
    shape = [count, 1];
  endif
endfunction
