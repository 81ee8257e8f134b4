## prog = ctx.load (file, ...)
## prog = ctx.load (file, ..., option, value, ...)
##
## Build a program.  Several files are variants, of which each device
## builds the first that it takes.  The options are:
##
##   "options"           the compiler's, as in "-DN=4 -I include"
##   "language"          if the file's ending does not tell it
##   "kernel_name"       for a shader's main; by default the file's stem
##   "constants"         specialization constants, as in {"N=4"}
##   "name_expressions"  CUDA C templates, as in {"scale<float>"}
##   "link"              true if the files are parts, not variants

function prog = load (self, varargin)
  prog = yoke_program (__yoke__ ("program_load", self, varargin{:}));
endfunction
