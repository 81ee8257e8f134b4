## A point in a queue's work, from q.record.
##
## Methods: wait, elapsed, close, keep.
##
## See also: yoke.queue.

function event (varargin)
  error ("yoke:argument", "a yoke.event is made by a method: see `help yoke.context`");
endfunction
