## ctx.scope_end ()
##
## Close what was made since ctx.scope_begin, unless it was kept or exported.

function scope_end (self)
  __yoke__ ("scope_end", self);
endfunction
