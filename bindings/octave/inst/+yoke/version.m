## v = yoke.version ()
##
## The version of the yoke library, as a string.

function v = version ()
  v = __yoke__ ("version");
endfunction
