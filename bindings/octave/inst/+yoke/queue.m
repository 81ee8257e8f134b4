## A queue, from ctx.queue, runs its commands in order, beside those of other
## queues.  yoke orders the commands of different queues that share data.
##
##   q = ctx.queue ("device", "cpu");
##   prog.scale (u, 2, "size", numel (u), "queue", q);
##
## Methods: device, flush, finish, record, wait, mark, close, keep.
##
## See also: yoke.context, yoke.event.

function queue (varargin)
  error ("yoke:argument", "a yoke.queue is made by a method: see `help yoke.context`");
endfunction
