## "3x4", from [3, 4].

function text = shape (dims)
  text = sprintf ("%dx", dims)(1:end-1);
endfunction
