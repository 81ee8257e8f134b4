function self = loadobj (saved)
  self = yoke_internal.loaded (struct (saved), "yoke.buffer",
                               @(x) buffer (yoke.default_context (), x), yoke_buffer ());
endfunction
