## ctx.compute_begin ()
## ctx.compute_begin (name)
##
## Start a stretch of work, within which yoke may batch the launches.  The
## name is for the profile.

function compute_begin (self, varargin)
  __yoke__ ("compute_begin", self, varargin{:});
endfunction
