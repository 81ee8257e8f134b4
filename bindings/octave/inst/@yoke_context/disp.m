function disp (self)
  yoke_internal.show ("yoke.context", @() yoke_internal.place (device (self)));
endfunction
