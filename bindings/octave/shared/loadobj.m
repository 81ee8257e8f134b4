function self = loadobj (saved)
  self = yoke_CLASS ();
endfunction
