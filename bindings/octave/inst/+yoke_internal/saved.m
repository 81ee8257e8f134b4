## What `save` stores of a buffer or a gpuArray: its values.  An error here
## would spoil the whole file, so a failure is a warning.
##
## Except in MAT files, Octave takes only the names of the fields from this
## struct, and their contents from the object's first fields.  So the object
## keeps the copy, until it is saved again or cleared.

function s = saved (self, name)
  s.values = struct (self).values;
  try
    __yoke__ ("store", self, {gather(self)});
  catch failure
    __yoke__ ("store", self, []);
    warning ("yoke:save", "a %s is saved without its values: %s", name, failure.message);
  end_try_catch
endfunction
