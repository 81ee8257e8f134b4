## Checks the subscripts SUBS of the gpuArray x, and gives them as the MEX file
## wants them: [first, step, count], or a gpuArray of indices.
##
## EXTENTS is the size that they see, and COUNTS how many each picks.  REACHES is
## the greatest index of each, where it is on the host; the device checks the rest.

function [subs, extents, counts, reaches] = subscripts (x, subs)
  extents = yoke_internal.fold (size (x), numel (subs));
  counts = reaches = zeros (size (subs));
  for at = 1:numel (subs)
    index = subs{at};
    if (ischar (index) && strcmp (index, ":"))
      counts(at) = extents(at);
      subs{at} = [1, 1, extents(at)];
    elseif (isa (index, "gpuArray"))
      if (islogical (index))
        subs{at} = __yoke__ ("array_find", index) + 1;
      endif
      counts(at) = numel (subs{at});
    else
      [subs{at}, counts(at), reaches(at)] = from_host (x, index);
    endif
  endfor
endfunction

function [subscript, count, reach] = from_host (x, index)
  if (islogical (index))
    index = find (index);
  elseif (! isnumeric (index) || ! isreal (index) || ! (isempty (index) || isindex (index)))
    error ("yoke:argument", "a gpuArray's subscripts must be integers from 1 up, or logicals");
  endif
  index = double (gather (index));
  count = numel (index);
  [subscript, reach] = yoke_internal.as_range (index);
  if (isempty (subscript))
    subscript = yoke_internal.gpu.converted (int64 (index), int64 (0), x);
  endif
endfunction
