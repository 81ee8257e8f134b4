## ctx.profile_save (file)
##
## Wait, and write the profile as a .json trace or an .html page.

function profile_save (self, file)
  __yoke__ ("profile_save", self, file);
endfunction
