function x = as_elements (self, x)
  if (isobject (x) || ! (isnumeric (x) || islogical (x)))
    error ("yoke:argument", "a buffer takes a numeric or logical matrix, got a %s",
           strrep (builtin ("class", x), "_", "."));
  elseif (iscomplex (x) && ! iscomplex (self))
    error ("yoke:argument", "the buffer is real, got complex numbers");
  endif
  x = cast (full (x), class (self));
  if (iscomplex (self))
    x = complex (x);
  endif
endfunction
