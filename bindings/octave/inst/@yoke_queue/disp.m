function disp (self)
  yoke_internal.show ("yoke.queue", @() yoke_internal.place (device (self)));
endfunction
