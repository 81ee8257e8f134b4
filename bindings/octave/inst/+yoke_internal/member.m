## The COUNT results of object.method (...), and of any index after it.

function results = member (self, index, count)
  kind = builtin ("class", self);
  if (! strcmp (index(1).type, "."))
    error ("yoke:argument", "a %s cannot be indexed with %s", strrep (kind, "_", "."),
           index(1).type);
  endif
  name = index(1).subs;
  try
    nargout (["@", kind, "/", name]);
  catch
    error ("yoke:argument", "a %s has no method '%s': see `help %s`", strrep (kind, "_", "."),
           name, strrep (kind, "_", "."));
  end_try_catch
  inputs = {};
  index(1) = [];
  if (! isempty (index) && strcmp (index(1).type, "()"))
    inputs = index(1).subs;
    index(1) = [];
  endif
  results = {};
  if (isempty (index))
    [results{1:count}] = feval (name, self, inputs{:});
    return;
  endif
  value = feval (name, self, inputs{:});
  if (isobject (value))
    [results{1:count}] = subsref (value, index);
  else
    results = {subsref(value, index)};
  endif
endfunction
