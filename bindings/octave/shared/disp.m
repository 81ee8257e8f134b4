function disp (self)
  printf ("  yoke.CLASS\n");
endfunction
