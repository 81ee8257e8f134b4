## prog = yoke.program (source, ...)
##
## ctx.program in the default context.  A program, from this, yoke.load, ctx.load
## or ctx.program, holds kernels:
##
##   [a, b] = prog.name (argument, ..., "size", n)    launch the kernel NAME
##   k = prog.name                                    the kernel itself
##
## `help yoke.kernel` tells of arguments, options and results.
##
## Methods: kernel, kernels, build_log, device, dtype, pack, unpack, close, keep.
## If a kernel has the name of one, call the method as a function: close (prog).
##
## See also: yoke.context, yoke.kernel.

function prog = program (varargin)
  prog = program (yoke.default_context (), varargin{:});
endfunction
