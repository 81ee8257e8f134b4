classdef scoped < yoke.internal.owner
  ## The base of the classes whose objects belong to a scope.

  methods
    function close (self)
      ## x.close ()
      ##
      ## Free the object's resources now.  Using it afterwards is an error.
      __yoke__ ("close", self);
    endfunction

    function keep (self)
      ## x.keep ()
      ##
      ## Let the object outlive the scope that it was made in.
      __yoke__ ("keep", self);
    endfunction
  endmethods
endclassdef
