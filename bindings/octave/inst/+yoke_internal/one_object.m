## Comparing and joining objects that hold no data.  Two are equal if they are
## the same one.

function answer = one_object (name, varargin)
  if (! any (strcmp (name, {"eq", "ne", "isequal"})))
    yoke_internal.refuse (name, "yoke:argument",
                          "yoke's objects cannot be joined with %s: use a cell array", name);
  endif
  first = varargin{1};
  is_first = @(x) strcmp (class (x), class (first)) && struct (x).id == struct (first).id;
  answer = all (cellfun (is_first, varargin(end:-1:2))) != strcmp (name, "ne");
endfunction
