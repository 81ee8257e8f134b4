## prog = yoke.load (file, ...)
##
## ctx.load in the default context, which is gpuArray's too.
##
## See also: yoke.program, yoke.default_context.

function prog = load (varargin)
  prog = load (yoke.default_context (), varargin{:});
endfunction
