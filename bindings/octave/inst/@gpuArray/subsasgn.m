function self = subsasgn (self, index, value)
  if (! isscalar (index) || ! strcmp (index.type, "()"))
    error ("yoke:argument", "a gpuArray is assigned to by index: G(...) = value");
  elseif (isa (value, "double") && size_equal (value, []))
    self = yoke_internal.gpu.remove (self, index.subs);
  else
    self = yoke_internal.gpu.assign (self, index.subs, value);
  endif
endfunction
