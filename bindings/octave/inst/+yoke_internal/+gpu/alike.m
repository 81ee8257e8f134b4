## The matrices and gpuArrays VALUES as gpuArrays of one class: that of the result
## of COMBINE on samples of them.

function values = alike (combine, values)
  near = values{find (cellfun ("isclass", values, "gpuArray"), 1)};
  samples = cellfun (@yoke_internal.gpu.sample, values, "UniformOutput", false);
  element = combine (samples{:})(1);
  if (any (! cellfun ("isreal", samples)))
    element = complex (element);
  endif
  for at = 1:numel (values)
    values{at} = __yoke__ ("array_convert", values{at}, element, near);
  endfor
endfunction
