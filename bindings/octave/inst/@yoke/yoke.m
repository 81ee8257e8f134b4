classdef yoke
  ## Run your own compute kernels, and array code, on the machine's devices.
  ##
  ##   prog = yoke.load ("saxpy.cl");
  ##   X = gpuArray (single (1:5));
  ##   Y = prog.saxpy (X, X, 2, "size", numel (X));
  ##   gather (sum (Y))
  ##
  ## See also: gpuArray, yoke.context, yoke.kernel, yoke.buffer.

  ## These are the functions of the package +yoke, which layout.sh copies here.  Octave cannot
  ## index the result of a package's function, as in yoke.context ().device, but can a method's.
  methods (Static)
    ctx = context (varargin);
    ctx = default_context ();
    prog = load (varargin);
    prog = program (varargin);
    v = version ();
    marked = readonly (x);
    marked = out (x);
    marked = inout (x);
    marked = raw (x);
    marked = local (bytes);
    marked = null ();
    marked = sampler (varargin);
    result = map (code, varargin);
    result = reduce (code, identity, x, varargin);
    result = scan (code, identity, x, varargin);
    evaluate (varargin);
    kernel (varargin);
    buffer (varargin);
    queue (varargin);
    event (varargin);
    graph (varargin);
  endmethods
endclassdef
