function name = class (self)
  name = class (__yoke__ ("zero_like", self));
endfunction
