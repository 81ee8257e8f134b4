## Whether x(SUBS{:}) = VALUE is allowed, where the subscripts pick a part of size DIMS.

function answer = fits (value, dims, subs)
  squeezed = @(dims) dims(dims != 1);
  answer = isscalar (value) || (numel (value) == prod (dims)
           && (isscalar (subs) || isempty (value)
               || isequal (squeezed (size (value)), squeezed (dims))));
endfunction
