## g.set (name, value)
## g.set (name, value, "launch", n)
##
## Change a number that is passed to the parameter NAME, in every launch that
## has it or in the nth alone.

function set (self, name, value, varargin)
  __yoke__ ("graph_set", self, name, value, varargin{:});
endfunction
