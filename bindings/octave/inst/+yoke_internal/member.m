## The COUNT results of object.method (...), and of any index after it.

function results = member (self, index, count)
  kind = builtin ("class", self);
  if (! strcmp (index(1).type, "."))
    error ("yoke:argument", "a %s cannot be indexed with %s", strrep (kind, "_", "."),
           index(1).type);
  endif
  name = index(1).subs;
  try
    outputs = nargout (["@", kind, "/", name]);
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
  ## Octave 7 asks for one result, whatever the caller wants.
  results = {};
  several = count * (count > 1);
  if (! isempty (index))
    value = feval (name, self, inputs{:});
    if (isa (value, "yoke.program"))
      results = __yoke__ ("program_subsref", value, index, count, struct (value).id);
    else
      [results{1:several}] = subsref (value, index);
    endif
  elseif (outputs == 0 && ! several)
    feval (name, self, inputs{:});
  elseif (outputs > 1 && count == 1)
    [results{1:outputs}] = feval (name, self, inputs{:});
    results = __yoke_interpreter__ ("pending", name, false, results{:});
  else
    [results{1:several}] = feval (name, self, inputs{:});
  endif
endfunction
