## ctx = yoke.context ()
## ctx = yoke.context (setting, value, ...)
##
## Read yoke's configuration and choose a device.  The settings are those of
## yoke.conf, as in ("backend", "mock", "mock.devices", 2, "profile", true),
## and "config" names one more file.
##
##   ctx = yoke.context ();
##   prog = ctx.load ("saxpy.cl");
##   y = prog.saxpy (y, x, 2, "size", numel (x));
##
## Methods, each with help of its own, as in `help @yoke_context/load`:
##
##   load, program                 build kernels from files or from text
##   buffer, zeros                 make data that stays on the device
##   device, devices, queue        choose where work runs
##   finish, trim, close           wait, and give resources back
##   compute_begin, compute_end    mark a stretch of work
##   scope_begin, scope_end        free what was made in between
##   record_begin                  record launches, to replay them
##   stats, profile_records, profile_save, profile_clear
##
## See also: yoke.program, yoke.kernel, yoke.buffer, yoke.queue, yoke.graph.

function ctx = context (varargin)
  ctx = yoke_context (__yoke__ ("context_open", varargin{:}));
endfunction
