## keep (G)
##
## Let G outlive the scope that it was made in.

function keep (self)
  __yoke__ ("keep", self);
endfunction
