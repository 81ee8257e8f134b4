## Data that stays on the device between launches, from ctx.buffer or ctx.zeros.
## A buffer is a handle: kernels change it in place, and after v = u both names
## mean the same data.
##
##   x = gather (u)    a copy, as a matrix
##   x = u(2:5)        a part of it; a row or a column moves only its own elements
##   u(:, 3) = 0       assignment, likewise
##
## size, class, any, ==, `if` and other questions are answered as for the
## matrix, and isa (u, "yoke.buffer") is true.
##
## Methods: view, fill, copy_from, set_label, evict, export, close, keep.
##
## See also: yoke.context, yoke.kernel.

function buffer (varargin)
  error ("yoke:argument", "a yoke.buffer is made by a method: see `help yoke.context`");
endfunction
