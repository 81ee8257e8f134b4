function name = class (self)
  name = "yoke.CLASS";
endfunction
