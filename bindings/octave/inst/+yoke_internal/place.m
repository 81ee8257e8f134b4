## " on opencl:0 (name)", from a device's struct.

function text = place (info)
  text = sprintf (" on %s:%d (%s)", info.backend, info.index, info.name);
endfunction
