## A 1x1 matrix of x's class, which is complex if x is.  Trying a function on
## samples tells the class of its result.

function one = sample (x)
  if (isobject (x))
    x = __yoke__ ("zero_like", x);
  elseif (! isnumeric (x) && ! islogical (x))
    error ("yoke:argument", "a gpuArray works with numeric and logical matrices, got a %s",
           class (x));
  endif
  one = cast (merge (iscomplex (x), 1 + 1i, 1), class (x));
endfunction
