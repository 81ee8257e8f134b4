## prog = ctx.program (source, option, value, ...)
##
## Build a program from a string, or from a uint8 vector that holds a
## binary.  It is OpenCL C unless "language" says otherwise.  The options
## are those of ctx.load.

function prog = program (self, source, varargin)
  prog = yoke_program (__yoke__ ("program_from_source", self, source, varargin{:}));
endfunction
