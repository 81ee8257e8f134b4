## u.set_label (label)
##
## Name the buffer in messages, traces and profiles.

function set_label (self, label)
  __yoke__ ("buffer_set_label", self, label);
endfunction
