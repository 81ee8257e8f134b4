## The zero of a class, or one that is "like" a matrix or a buffer.

function element = zero (name = "double", like)
  is_like = nargin == 2 && strcmp (name, "like");
  if (is_like)
    name = class (like);
  endif
  known = {"double", "single", "logical", "int8", "uint8", "int16", "uint16", ...
           "int32", "uint32", "int64", "uint64"};
  if (nargin > 1 + is_like || ! ischar (name) || ! any (strcmp (name, known)))
    error ("yoke:argument", "expected \"like\" and a matrix, or one of the classes %s",
           strjoin (known, ", "));
  endif
  element = cast (0, name);
  if (is_like && iscomplex (like))
    element = complex (element);
  endif
endfunction
