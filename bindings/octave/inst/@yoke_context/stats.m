## counts = ctx.stats ()
##
## A struct of counters: launches, uploads, downloads, skipped_copies, ...

function counts = stats (self)
  counts = __yoke__ ("context_stats", self);
endfunction
