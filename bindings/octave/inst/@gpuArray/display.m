function display (self)
  name = inputname (1, false);
  name = merge (isvarname (name), name, "ans");
  printf ("%s = gpuArray %s %s\n\n%s\n", name, yoke_internal.shape (self.dims),
          classUnderlying (self), disp (self));
endfunction
