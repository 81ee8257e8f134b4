## Decides the branches of arrayfun's function, for one path through it.
##
##   branch ({mask, choices})   starts a path for the elements in MASK, which makes these choices
##                              first
##   taken = branch (condition) decides one branch.  After the given choices, it takes the way that
##                              some element takes, and notes the other way if some take that too
##   [mask, others] = branch () ends the path: the elements that took it, and the choices that
##                              begin the other paths

function [result, others] = branch (condition)
  persistent mask choices made forks;
  if (nargin == 0)
    [result, others] = deal (mask, forks);
    mask = [];
    return;
  elseif (iscell (condition))
    [mask, choices] = condition{:};
    made = 0;
    forks = {};
    return;
  endif
  made += 1;
  if (made > numel (choices))
    [some_do, some_do_not] = gather (any ((mask & condition)(:)), any ((mask & ! condition)(:)));
    if (some_do && some_do_not)
      forks{end+1} = [choices, true];
    endif
    choices(made) = some_do && ! some_do_not;
  endif
  result = logical (choices(made));
  mask &= condition == result;
endfunction
