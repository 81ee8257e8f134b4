classdef yoke
  ## Run your own compute kernels, and array code, on the machine's devices.
  ##
  ##   prog = yoke.load ("saxpy.cl");
  ##   X = gpuArray (single (1:5));
  ##   Y = prog.saxpy (X, X, 2, "size", numel (X));
  ##   gather (sum (Y))
  ##
  ## See also: gpuArray, yoke.context, yoke.kernel, yoke.buffer.

  ## layout.sh copies load.m and the functions of the package +yoke to the list below.
  ## Octave cannot index the result of a package's function, as in yoke.context ().device, but can a
  ## method's.
  methods (Static)
  endmethods
endclassdef
