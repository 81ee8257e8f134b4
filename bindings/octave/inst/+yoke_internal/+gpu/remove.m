## x after x(SUBS{:}) = [], for a gpuArray.

function x = remove (x, subs)
  named = find (! strcmp (subs, ":"));
  if (numel (named) > 1)
    error ("yoke:argument", "a null assignment can only have one non-colon index");
  endif
  at = [named, 1](1);
  extents = yoke_internal.fold (size (x), numel (subs));
  kept = __yoke__ ("array_full", x, [extents(at), 1], true);
  kept = yoke_internal.gpu.assign (kept, {subs{at}, 1}, false);
  if (numel (kept) > extents(at))
    error ("yoke:argument", "index %d is out of bound %d, in a gpuArray of size %s", numel (kept),
           extents(at), yoke_internal.shape (size (x)));
  endif
  subs{at} = kept;
  rest = yoke_internal.gpu.select (x, subs);
  if (! isscalar (subs) || isempty (named))
    x = rest;
  elseif (numel (rest) < numel (x))
    x = reshape (rest, merge (iscolumn (x) && ! isrow (x), [numel(rest), 1], [1, numel(rest)]));
  endif
endfunction
