## The COUNT results of arrayfun (F, ARGS{:}), where one argument is a gpuArray.
##
## F runs on objects that stand for all elements at once.  Each path through its
## branches that some element takes is one run, and the results are merged.

function results = trace_paths (f, args, count)
  most_paths = 256;
  if (any (cellfun ("ischar", args)))
    error ("yoke:unsupported", "arrayfun on a gpuArray takes no options: use gather");
  endif
  near = args{find (cellfun ("isclass", args, "gpuArray"), 1)};
  everywhere = true ("like", near);
  for at = 1:numel (args)
    x = yoke_internal.gpu.converted (args{at}, yoke_internal.gpu.sample (args{at}), near);
    everywhere &= true (size (x), "like", x);
    args{at} = yoke_element (x);
  endfor
  random_state = {rand("state"), randn("state")};
  paths = {[]};
  for taken = 1:most_paths
    yoke_internal.gpu.branch ({everywhere, paths{end}});
    [found{1:count}] = feval (f, args{:});
    [mask, others] = yoke_internal.gpu.branch ();
    paths = [paths(1:end-1), others];
    for at = 1:count
      value = unwrapped (found{at}, near);
      if (taken == 1)
        results{at} = value;
      endif
      results{at} = yoke_internal.gpu.where (mask, value, results{at});
    endfor
    if (! isequal (random_state, {rand("state"), randn("state")}))
      error ("yoke:unsupported", ["arrayfun on a gpuArray cannot draw a random number for each ", ...
                                  "element: pass rand (size (G), \"like\", G) as an argument"]);
    elseif (isempty (paths))
      results = cellfun (@narrowed, results, "UniformOutput", false);
      return;
    endif
  endfor
  error ("yoke:unsupported", ["arrayfun on a gpuArray follows at most %d paths through its ", ...
                              "function: use yoke.map, or gather"], most_paths);
endfunction

function x = unwrapped (x, near)
  if (strcmp (builtin ("class", x), "yoke_element"))
    x = struct (x).array;
  elseif (! isscalar (x))
    error ("yoke:argument", "arrayfun: all values must be scalars");
  else
    x = yoke_internal.gpu.converted (x, yoke_internal.gpu.sample (x), near);
  endif
endfunction

## A root or a logarithm is worked out for all elements, also those that a branch keeps from it.
function x = narrowed (x)
  if (iscomplex (x) && all (imag (x)(:) == 0))
    x = real (x);
  endif
endfunction
