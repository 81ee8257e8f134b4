classdef kernel < yoke.internal.owner
  ## A kernel, from prog.name or prog.kernel (name).  Calling it launches it:
  ##
  ##   [a, b] = k (argument, ..., "size", n)
  ##   [a, b] = k (argument, ..., parameter, argument, ..., option, value, ...)
  ##
  ## The results are the parameters that the kernel can write, in their order.
  ## A matrix that is passed never changes; a buffer changes in place.
  ##
  ##   pointer       a matrix or a buffer of the same type: single for float*,
  ##                 int32 for int*, complex single for float2*
  ##   number        any number that fits
  ##   vector        a row of numbers, or a complex number for float2
  ##   struct        its bytes, as uint8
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
  ##
  ## See also: yoke.readonly, yoke.out, yoke.inout, yoke.raw, yoke.local.

  methods
    function self = kernel (varargin)
      self.id = __yoke__ (varargin{:});
    endfunction

    ## subsref.mex, in this folder, is a link to __yoke__.mex.
    varargout = subsref (self, index);

    function text = signature (self)
      ## text = k.signature ()
      ##
      ## The kernel's name and parameters: "saxpy(float* y, const float* x, float a)".
      text = __yoke__ ("kernel_signature", self);
    endfunction

    function disp (self)
      yoke.internal.show ("yoke.kernel", @() [" ", signature(self)]);
    endfunction
  endmethods

  methods (Hidden)
    function results = member (self, index, count)
      results = {};
      if (strcmp (index(1).type, "()"))
        [results{1:count}] = subsref (subsref (self, index(1)), index(2:end));
      else
        [results{1:count}] = builtin ("subsref", self, index);
      endif
    endfunction
  endmethods
endclassdef
