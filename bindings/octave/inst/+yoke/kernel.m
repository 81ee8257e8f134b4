## A kernel, from prog.name or prog.kernel (name).  Calling it launches it:
##
##   [a, b] = k (argument, ..., "size", n)
##   [a, b] = k (argument, ..., parameter, argument, ..., option, value, ...)
##
## The results are the parameters that the kernel can write, in their order.
## A matrix or gpuArray that is passed never changes; a buffer changes in place.
##
##   pointer       a matrix, buffer or gpuArray of the same type: single for
##                 float*, int32 for int*, complex single for float2*, a struct
##                 array for structs; or yoke.null ()
##   number        any number that fits
##   vector        a row of numbers, or a complex number for float2
##   struct        a struct with its fields, or its bytes as uint8
##   local memory  yoke.local (bytes)
##
## Options:
##
##   "size"           work-items, in 1 to 3 dimensions; rows are the first
##   "group"          work-items in each group; by default yoke picks
##   "offset"         the first work-item's index
##   "queue"          a queue from ctx.queue
##   "grid", "block"  CUDA's way to give the size and the group
##   "shared"         bytes of CUDA's dynamic shared memory
##   "cooperative"    true for CUDA's cooperative launch
##   "cluster"        groups in each of CUDA's thread block clusters
##
## See also: yoke.readonly, yoke.out, yoke.inout, yoke.raw, yoke.local.

function kernel (varargin)
  error ("yoke:argument", "a yoke.kernel is made by a method: see `help yoke.context`");
endfunction
