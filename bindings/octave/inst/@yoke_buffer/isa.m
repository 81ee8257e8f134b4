function answer = isa (self, names)
  answer = strcmp (names, "yoke.buffer") | strcmp (names, "handle");
  if (! all (answer) && ! any (strcmp (names, "gpuArray")))
    answer |= isa (__yoke__ ("zero_like", self), names);
  endif
endfunction
