## The extents that COUNT subscripts see: the last takes in all further dimensions.

function extents = fold (dims, count)
  dims(end+1:count) = 1;
  extents = [dims(1:count-1), prod(dims(count:end))];
endfunction
