## The size of x(SUBSCRIPT), where x has the size DIMS and the subscript picks
## COUNT elements.  A vector indexed by a vector keeps its own orientation.

function shape = linear_shape (dims, subscript, count)
  shape = size (subscript);
  if (ischar (subscript))
    shape = [count, 1];
    return;
  elseif (islogical (subscript))
    shape = yoke_internal.found_shape (shape, count);
  endif
  if (nnz (shape != 1) == 1 && nnz (dims != 1) == 1)
    shape = dims;
    shape(dims != 1) = count;
  endif
endfunction
