function answer = isa (self, names)
  answer = strcmp (names, "yoke.CLASS") | strcmp (names, "handle");
endfunction
