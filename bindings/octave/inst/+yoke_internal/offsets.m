## An index or a mask as subsindex gives it: positions that count from 0.

function at = offsets (index)
  if (islogical (index))
    index = find (index);
  endif
  at = double (index) - 1;
endfunction
