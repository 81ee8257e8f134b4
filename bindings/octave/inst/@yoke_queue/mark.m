## q.mark (name)
##
## Put a named marker in the profile.

function mark (self, name)
  __yoke__ ("queue_mark", self, name);
endfunction
