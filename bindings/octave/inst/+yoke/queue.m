classdef queue < yoke.internal.scoped
  ## A queue, from ctx.queue, runs its commands in order, beside those of other
  ## queues.  yoke orders the commands of different queues that share data.
  ##
  ##   q = ctx.queue ("device", "cpu");
  ##   prog.scale (u, 2, "size", numel (u), "queue", q);
  ##
  ## Methods: device, flush, finish, record, wait, mark, close, keep.
  ##
  ## See also: yoke.context, yoke.event.

  methods
    function self = queue (varargin)
      self.id = __yoke__ (varargin{:});
    endfunction

    function info = device (self)
      ## info = q.device ()
      ##
      ## A struct that describes the queue's device.
      info = __yoke__ ("queue_device", self);
    endfunction

    function flush (self)
      ## q.flush ()
      ##
      ## Send the commands that are held back, without waiting.
      __yoke__ ("queue_flush", self);
    endfunction

    function finish (self)
      ## q.finish ()
      ##
      ## Wait for the queue's commands, and report a failure of them.
      __yoke__ ("queue_finish", self);
    endfunction

    function e = record (self, varargin)
      ## e = q.record ()
      ## e = q.record ("timed", true)
      ##
      ## An event that happens when the commands queued so far have ended.
      e = yoke.event ("queue_record", self, varargin{:});
    endfunction

    function wait (self, e)
      ## q.wait (e)
      ##
      ## Make the queue's later commands wait for an event.
      __yoke__ ("queue_wait", self, e);
    endfunction

    function mark (self, name)
      ## q.mark (name)
      ##
      ## Put a named marker in the profile.
      __yoke__ ("queue_mark", self, name);
    endfunction

    function disp (self)
      yoke.internal.show ("yoke.queue", @() yoke.internal.place (device (self)));
    endfunction
  endmethods
endclassdef
