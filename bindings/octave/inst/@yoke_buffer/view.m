## part = u.view (start, count)
##
## A buffer that is u(start:start+count-1) itself, as a column.  Without a
## count, it reaches to the end.

function part = view (self, start, count)
  if (nargin < 3)
    count = max (numel (self) - double (start) + 1, 0);
  endif
  part = yoke_buffer (__yoke__ ("buffer_view", self, start, count), [double(count), 1]);
endfunction
