## g = ctx.record_begin ()
##
## Until g.record_end (), launches, fills and copies are added to the graph
## g, and nothing runs.  See `help yoke.graph`.

function g = record_begin (self)
  g = yoke_graph (__yoke__ ("record_begin", self));
endfunction
