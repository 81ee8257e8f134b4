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

function graph (varargin)
  error ("yoke:argument", "a yoke.graph is made by a method: see `help yoke.context`");
endfunction
