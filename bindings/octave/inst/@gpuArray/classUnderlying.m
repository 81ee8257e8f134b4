## name = classUnderlying (G)
##
## The class of G's elements, such as "single".

function name = classUnderlying (self)
  name = class (__yoke__ ("zero_like", self));
endfunction
