## x indexed by INDEX along the dimension DIM, and by colons along the others.

function x = along (x, dim, index)
  subs = repmat ({":"}, 1, max (ndims (x), dim));
  subs{dim} = index;
  x = x(subs{:});
endfunction
