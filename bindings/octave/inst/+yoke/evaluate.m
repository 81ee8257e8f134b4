## yoke.evaluate (G, ...)
##
## Queue the work behind these gpuArrays now, without waiting for it.  yoke
## otherwise puts element-wise work off, to run a whole expression as one kernel.
##
## See also: gpuArray.

function evaluate (varargin)
  __yoke__ ("array_evaluate", varargin{:});
endfunction
