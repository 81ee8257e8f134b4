## name = underlyingType (G)
##
## The class of G's elements, such as "single".

function name = underlyingType (self)
  name = class (__yoke__ ("zero_like", self));
endfunction
