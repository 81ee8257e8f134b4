## A yoke.CLASS belongs to its process, so a file gets a closed one.

function saved = saveobj (self)
  saved = struct ("values", []);
endfunction
