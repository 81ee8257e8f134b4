classdef event < yoke.internal.scoped
  ## A point in a queue's work, from q.record.
  ##
  ## Methods: wait, elapsed, close, keep.
  ##
  ## See also: yoke.queue.

  methods
    function self = event (varargin)
      self.id = __yoke__ (varargin{:});
    endfunction

    function happened = wait (self, seconds = Inf)
      ## happened = e.wait ()
      ## happened = e.wait (seconds)
      ##
      ## Wait for the event, and tell whether it happened in time.  0 only asks.
      happened = __yoke__ ("event_wait", self, seconds);
    endfunction

    function seconds = elapsed (self, later)
      ## seconds = e.elapsed (later)
      ##
      ## Wait for two timed events of one device, and give the time between them.
      seconds = __yoke__ ("event_elapsed", self, later);
    endfunction
  endmethods
endclassdef
