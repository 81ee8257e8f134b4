## The one default context.  Being locked, this function keeps it through `clear all`.

function ctx = default_context ()
  persistent opened = [];
  if (! isobject (opened))
    opened = yoke.context ();
    mlock ();
  endif
  ctx = opened;
endfunction
