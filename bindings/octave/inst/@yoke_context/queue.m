## q = ctx.queue ()
## q = ctx.queue ("device", which, "priority", n)
##
## Make another queue, for a kernel's "queue" option.  The device is named as
## for ctx.device, or is a struct from it.  A higher priority runs sooner.

function q = queue (self, varargin)
  q = yoke_queue (__yoke__ ("queue_create", self, varargin{:}));
endfunction
