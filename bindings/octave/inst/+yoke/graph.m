classdef graph < yoke.internal.scoped
  ## Recorded launches, fills and copies, which replay without Octave's cost for
  ## each.  They work on buffers, not on matrices.
  ##
  ##   g = ctx.record_begin ();
  ##   prog.heat (u, v, 700, 500, 0.2, "size", [700, 500]);
  ##   prog.heat (v, u, 700, 500, 0.2, "size", [700, 500]);
  ##   g.record_end ();
  ##   g.replay (100);
  ##
  ## Methods: record_end, replay, set, close, keep.
  ##
  ## See also: yoke.context.

  methods
    function self = graph (varargin)
      self.id = __yoke__ (varargin{:});
    endfunction

    function record_end (self)
      ## g.record_end ()
      ##
      ## End the recording that ctx.record_begin started.
      __yoke__ ("record_end", self);
    endfunction

    function replay (self, times = 1)
      ## g.replay ()
      ## g.replay (times)
      ##
      ## Queue the recorded commands, on the data that their buffers hold now.
      __yoke__ ("graph_replay", self, times);
    endfunction

    function set (self, name, value, varargin)
      ## g.set (name, value)
      ## g.set (name, value, "launch", n)
      ##
      ## Change a number that is passed to the parameter NAME, in every launch that
      ## has it or in the nth alone.
      __yoke__ ("graph_set", self, name, value, varargin{:});
    endfunction
  endmethods
endclassdef
