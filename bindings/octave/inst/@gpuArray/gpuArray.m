## G = gpuArray (x)
## G = gpuArray (x, ctx)
## G = gpuArray (x, ctx, device)
##
## A copy of the matrix or buffer x on a device, where operators and most common
## functions work on it.  It is a value, like a matrix: changing G never changes
## a copy of it.  gather (G) gives the matrix.
##
##   G = gpuArray (M);
##   E = sqrt (sum ((G - mean (G)) .^ 2));
##   G(2, :) = 0;
##   gather (E)
##
## The context is yoke.default_context () unless given.  A gpuArray is an
## argument of any kernel of its context.  `methods gpuArray` lists the
## functions that know it; one that cannot run on the device says so.
##
## See also: gather, isgpuarray, yoke.map, yoke.reduce, yoke.scan, yoke.evaluate.

function self = gpuArray (x, varargin)
  ## The MEX file makes the object for one of its slots with gpuArray ({}, id, size).
  if (nargin == 0 || (nargin == 3 && iscell (x)))
    self = class (yoke_internal.fields (varargin{:}), "gpuArray");
  elseif (nargin == 1 && isa (x, "gpuArray"))
    self = x;
  elseif (nargin > 3)
    error ("yoke:argument", "gpuArray takes a matrix, a context and a device");
  elseif (isa (x, "yoke.buffer"))
    self = __yoke__ ("array_from_buffer", x, size (x));
    if (nargin > 1)
      self = __yoke__ ("array_from", self, varargin{:});
    endif
  elseif (nargin == 1)
    self = __yoke__ ("array_from", x, yoke.default_context ());
  else
    self = __yoke__ ("array_from", x, varargin{:});
  endif
endfunction
