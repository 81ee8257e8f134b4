## The class behind yoke.CLASS: see `help yoke.CLASS`.

function self = yoke_CLASS (varargin)
  self = class (yoke_internal.fields (varargin{:}), "yoke_CLASS");
endfunction
