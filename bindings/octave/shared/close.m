## x.close ()
##
## Free the object's resources now.  Using it afterwards is an error.

function close (self)
  __yoke__ ("close", self);
endfunction
