## ctx = yoke.default_context ()
##
## The context that gpuArray uses, and that buffers loaded from a file belong
## to.  It is opened at the first call, with the settings of yoke.conf and the
## environment.
##
## See also: yoke.context, gpuArray.

function ctx = default_context ()
  ctx = yoke_internal.default_context ();
endfunction
