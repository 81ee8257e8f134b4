function disp (self)
  yoke_internal.show ("yoke.kernel", @() [" ", signature(self)]);
endfunction
