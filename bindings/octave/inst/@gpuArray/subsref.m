function varargout = subsref (self, index)
  for level = index
    if (! strcmp (level.type, "()"))
      error ("yoke:argument", "a gpuArray cannot be indexed with %s", level.type);
    endif
    self = yoke_internal.gpu.select (self, level.subs);
  endfor
  varargout = {self};
endfunction
