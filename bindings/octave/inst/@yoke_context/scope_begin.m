## ctx.scope_begin ()
##
## Start a scope, which owns the objects made until ctx.scope_end.

function scope_begin (self)
  __yoke__ ("scope_begin", self);
endfunction
