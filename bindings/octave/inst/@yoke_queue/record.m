## e = q.record ()
## e = q.record ("timed", true)
##
## An event that happens when the commands queued so far have ended.

function e = record (self, varargin)
  e = yoke_event (__yoke__ ("queue_record", self, varargin{:}));
endfunction
