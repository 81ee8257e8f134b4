## The object for what yoke_internal.saved stored: MAKE of its values, or CLOSED.

function self = loaded (saved, name, make, closed)
  self = closed;
  try
    if (isempty (saved.values{1}))
      error ("it was saved without its values");
    endif
    self = make (saved.values{1}{1});
  catch failure
    warning ("yoke:save", "a %s is loaded as a closed one: %s", name, failure.message);
  end_try_catch
endfunction
