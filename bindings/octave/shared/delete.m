## delete (x)
##
## Give the object up now, as clearing its last variable would.

function delete (self)
  __yoke__ ("delete", self.id);
endfunction
