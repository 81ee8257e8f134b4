function self = loadobj (saved)
  self = yoke_internal.loaded (struct (saved), "gpuArray", @gpuArray, gpuArray ());
endfunction
