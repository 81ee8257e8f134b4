## best = k.tune (argument, ..., "size", n, option, value, ...)
##
## Time this launch with other groups, and remember the fastest for later
## launches of about this size.  No data changes.  Besides the options of a
## launch, it takes:
##
##   "defines"    values of macros to try, as in struct ("TILE", [8, 16, 32])
##   "groups"     the groups to try, one in each row
##   "seconds"    when to stop trying more
##   "tolerance"  how far floating-point results may differ, relatively
##
## The result has the fields group, defines, seconds and untuned_seconds, and
## kernel, which is built with those values.

function best = tune (self, varargin)
  best = __yoke__ ("kernel_tune", self, varargin{:});
  if (isfield (best, "program"))
    ## The kernel keeps its program alive by itself.
    best.kernel = yoke_kernel (best.kernel);
    __yoke__ ("delete", best.program);
    best = rmfield (best, "program");
  else
    best.kernel = self;
  endif
endfunction
