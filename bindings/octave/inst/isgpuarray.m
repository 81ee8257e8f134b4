## isgpuarray (x)
##
## Whether x is a gpuArray.
##
## See also: gpuArray.

function answer = isgpuarray (x)
  answer = isa (x, "gpuArray");
endfunction
