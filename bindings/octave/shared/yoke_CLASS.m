## The class behind yoke.CLASS: see `help yoke.CLASS`.

function self = yoke_CLASS (varargin)
  self = __yoke__ ("with_indexing", class (yoke_internal.fields (varargin{:}), "yoke_CLASS"));
endfunction
