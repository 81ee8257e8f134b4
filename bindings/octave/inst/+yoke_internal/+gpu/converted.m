## The matrix or gpuArray x as a gpuArray with the class of ELEMENT, on the device
## of the gpuArray NEAR.  It is complex if x or ELEMENT is.

function x = converted (x, element, near = x)
  if (iscomplex (x) && isfloat (element))
    element = complex (element);
  endif
  x = __yoke__ ("array_convert", x, element, near);
endfunction
