## Print an object's class and what DESCRIBE returns, or that it is closed.

function show (name, describe)
  try
    printf ("  %s%s\n", name, describe ());
  catch failure
    if (! strcmp (failure.identifier, "yoke:released"))
      rethrow (failure);
    endif
    printf ("  %s, closed\n", name);
  end_try_catch
endfunction
