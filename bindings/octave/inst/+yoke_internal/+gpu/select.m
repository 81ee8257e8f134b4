## x(SUBS{:}) for a gpuArray.

function part = select (x, subs)
  if (isempty (subs))
    part = x;
    return;
  endif
  if (isscalar (subs) && isa (subs{1}, "gpuArray") && islogical (subs{1})
      && numel (subs{1}) == numel (x))
    part = __yoke__ ("array_index", x, numel (x), subs);
    counts = numel (part);
  else
    [ready, extents, counts, reaches] = yoke_internal.gpu.subscripts (x, subs);
    past = find (reaches > extents, 1);
    if (past)
      error ("yoke:argument", "index %d is out of bound %d, in a gpuArray of size %s",
             reaches(past), extents(past), yoke_internal.shape (size (x)));
    endif
    part = __yoke__ ("array_index", x, extents, ready);
  endif
  if (isscalar (subs))
    counts = yoke_internal.linear_shape (size (x), subs{1}, counts);
    part = __yoke__ ("array_reshape", part, counts);
  endif
endfunction
