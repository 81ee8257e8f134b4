## ctx.profile_clear ()
##
## Forget the profile's records.

function profile_clear (self)
  __yoke__ ("profile_clear", self);
endfunction
