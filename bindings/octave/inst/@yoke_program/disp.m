function disp (self)
  line = @(name) ["\n    ", signature(kernel (self, name))];
  lines = @() strjoin (cellfun (line, kernels (self), "UniformOutput", false), "");
  yoke_internal.show ("yoke.program", @() [yoke_internal.place(device (self)), lines()]);
endfunction
