## [records, dropped] = ctx.profile_records ()
##
## Wait, and give the profile as a struct array, oldest first, and the number
## of older records that were dropped.  Times are in seconds since the
## context was made.  The setting "profile" must be on.

function [records, dropped] = profile_records (self)
  [records, dropped] = __yoke__ ("profile_records", self);
endfunction
