## Whether FOUND has the class, size and values of EXPECTED, but for rounding.

function answer = agrees (found, expected)
  answer = strcmp (builtin ("class", found), class (expected)) && size_equal (found, expected);
  if (answer && isfloat (expected))
    scale = max ([1; abs(expected(isfinite (expected)))(:)]);
    is_near = found == expected | abs (found - expected) <= 64 * eps (class (expected)) * scale;
    answer = all (is_near(:) | (isnan (found(:)) & isnan (expected(:))));
  elseif (answer)
    answer = isequaln (found, expected);
  endif
endfunction
