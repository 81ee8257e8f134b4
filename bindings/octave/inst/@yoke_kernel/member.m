## An index that is no plain launch.  The MEX file calls this.

function results = member (self, index, count)
  if (strcmp (index(1).type, "()"))
    results = {subsref(subsref (self, index(1)), index(2:end))};
  else
    results = yoke_internal.member (self, index, count);
  endif
endfunction
