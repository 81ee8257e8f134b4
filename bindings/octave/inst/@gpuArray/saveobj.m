function saved = saveobj (self)
  saved = yoke_internal.saved (self, "gpuArray");
endfunction
