## Element by element, YES where MASK holds and NO elsewhere.  All three broadcast.

function result = where (mask, yes, no)
  if (! isobject (yes) && ! isobject (no))
    yes = yoke_internal.gpu.converted (yes, yoke_internal.gpu.sample (yes), mask);
  endif
  choices = yoke_internal.gpu.alike (@horzcat, {yes, no});
  result = __yoke__ ("array_where", mask, choices{:});
endfunction
