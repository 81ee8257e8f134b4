function disp (self)
  shape = yoke_internal.shape (self.dims);
  prefix = @() {"", "complex "}{1 + iscomplex(self)};
  yoke_internal.show ("yoke.buffer", @() [", ", shape, " ", prefix(), class(self)]);
endfunction
