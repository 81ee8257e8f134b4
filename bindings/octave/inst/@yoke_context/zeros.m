## u = ctx.zeros (m, n, ...)
## u = ctx.zeros ([m, n, ...], class)
## u = ctx.zeros (m, n, ..., "like", x)
##
## Make a buffer of zeros.  As with zeros (), the class is double unless
## given, and one number alone makes a square.  With "like", the buffer has
## the class of the matrix or buffer x, and is complex if that is.

function u = zeros (self, varargin)
  last = find ([cellfun("ischar", varargin), true], 1) - 1;
  dims = cellfun (@double, varargin(1:last), "UniformOutput", false);
  dims = [dims{:}];
  if (! isrow (dims) || isempty (dims))
    error ("yoke:argument", "zeros needs the dimensions, as in (m, n) or ([m, n])");
  elseif (isscalar (dims))
    dims = [dims, dims];
  endif
  dims = dims(1:max ([2, find(dims != 1)]));
  element = yoke_internal.zero (varargin{last+1:end});
  u = yoke_buffer (__yoke__ ("buffer_new", self, dims, element), dims);
endfunction
