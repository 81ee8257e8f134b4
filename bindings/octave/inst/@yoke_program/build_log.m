## text = prog.build_log ()
##
## What the compiler said.

function text = build_log (self)
  text = __yoke__ ("program_log", self);
endfunction
