## Refuses a function that would have to work on the host.

function varargout = needs_gather (name, varargin)
  if (any (cellfun ("isclass", varargin, "yoke_buffer")))
    yoke_internal.refuse (name, "yoke:unsupported",
                          ["%s is not defined for a yoke.buffer: use gather (u) for ", ...
                           "a matrix, or gpuArray (u) to compute on the device"], name);
  endif
  error ("yoke:unsupported", "%s is not defined for a gpuArray: use %s (gather (x))", name, name);
endfunction
