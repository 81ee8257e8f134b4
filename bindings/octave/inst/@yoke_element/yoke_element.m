## What arrayfun passes to the user's function: a gpuArray that acts as one of
## its elements.

function self = yoke_element (array = [])
  self = class (struct ("array", {array}), "yoke_element");
endfunction
