classdef context < yoke.internal.owner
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
  ## Methods, each with help of its own, as in `help yoke.context.load`:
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

  methods
    function self = context (varargin)
      self.id = __yoke__ ("context_open", varargin{:});
    endfunction

    function prog = load (self, varargin)
      ## prog = ctx.load (file, ...)
      ## prog = ctx.load (file, ..., option, value, ...)
      ##
      ## Build a program.  Several files are variants, of which each device
      ## builds the first that it takes.  The options are:
      ##
      ##   "options"           the compiler's, as in "-DN=4 -I include"
      ##   "language"          if the file's ending does not tell it
      ##   "kernel_name"       for a shader's main; by default the file's stem
      ##   "constants"         specialization constants, as in {"N=4"}
      ##   "name_expressions"  CUDA C templates, as in {"scale<float>"}
      ##   "link"              true if the files are parts, not variants
      prog = yoke.program ("program_load", self, varargin{:});
    endfunction

    function prog = program (self, source, varargin)
      ## prog = ctx.program (source, option, value, ...)
      ##
      ## Build a program from a string, or from a uint8 vector that holds a
      ## binary.  It is OpenCL C unless "language" says otherwise.  The options
      ## are those of ctx.load.
      prog = yoke.program ("program_from_source", self, source, varargin{:});
    endfunction

    function u = buffer (self, x)
      ## u = ctx.buffer (x)
      ##
      ## Make a buffer that holds a copy of the matrix x.
      u = yoke.buffer (size (x), "buffer_from", self, x);
    endfunction

    function u = zeros (self, varargin)
      ## u = ctx.zeros (m, n, ...)
      ## u = ctx.zeros ([m, n, ...], class)
      ## u = ctx.zeros (m, n, ..., "like", x)
      ##
      ## Make a buffer of zeros.  As with zeros (), the class is double unless
      ## given, and one number alone makes a square.  With "like", the buffer has
      ## the class of the matrix or buffer x, and is complex if that is.
      last = find ([cellfun("ischar", varargin), true], 1) - 1;
      dims = cellfun (@double, varargin(1:last), "UniformOutput", false);
      dims = [dims{:}];
      if (! isrow (dims) || isempty (dims))
        error ("yoke:argument", "zeros needs the dimensions, as in (m, n) or ([m, n])");
      elseif (isscalar (dims))
        dims = [dims, dims];
      endif
      dims = dims(1:max ([2, find(dims != 1)]));
      element = yoke.internal.zero (varargin{last+1:end});
      u = yoke.buffer (dims, "buffer_new", self, dims, element);
    endfunction

    function info = device (self, varargin)
      ## info = ctx.device ()
      ## info = ctx.device (which)
      ##
      ## A struct that describes the context's device, or another one: "cpu",
      ## "spirv:0", part of a name, or an index that counts from 0 as yoke-info's do.
      info = __yoke__ ("context_device", self, varargin{:});
    endfunction

    function info = devices (self)
      ## info = ctx.devices ()
      ##
      ## A struct array that describes every device of every backend.
      info = __yoke__ ("context_devices", self);
    endfunction

    function q = queue (self, varargin)
      ## q = ctx.queue ()
      ## q = ctx.queue ("device", which, "priority", n)
      ##
      ## Make another queue, for a kernel's "queue" option.  The device is named as
      ## for ctx.device, or is a struct from it.  A higher priority runs sooner.
      q = yoke.queue ("queue_create", self, varargin{:});
    endfunction

    function finish (self)
      ## ctx.finish ()
      ##
      ## Wait for all queued work, and report a failure of it.
      __yoke__ ("context_finish", self);
    endfunction

    function trim (self)
      ## ctx.trim ()
      ##
      ## Give the memory of freed buffers back to the system.
      __yoke__ ("context_trim", self);
    endfunction

    function close (self)
      ## ctx.close ()
      ##
      ## Wait, and free all that the context owns.  Without this, the context
      ## stays open until it and all that was made from it are cleared.
      __yoke__ ("close", self);
    endfunction

    function compute_begin (self, varargin)
      ## ctx.compute_begin ()
      ## ctx.compute_begin (name)
      ##
      ## Start a stretch of work, within which yoke may batch the launches.  The
      ## name is for the profile.
      __yoke__ ("compute_begin", self, varargin{:});
    endfunction

    function compute_end (self)
      ## ctx.compute_end ()
      ##
      ## Wait for the stretch of work, and report the profile if that is on.
      __yoke__ ("compute_end", self);
    endfunction

    function scope_begin (self)
      ## ctx.scope_begin ()
      ##
      ## Start a scope, which owns the objects made until ctx.scope_end.
      __yoke__ ("scope_begin", self);
    endfunction

    function scope_end (self)
      ## ctx.scope_end ()
      ##
      ## Close what was made since ctx.scope_begin, unless it was kept or exported.
      __yoke__ ("scope_end", self);
    endfunction

    function g = record_begin (self)
      ## g = ctx.record_begin ()
      ##
      ## Until g.record_end (), launches, fills and copies are added to the graph
      ## g, and nothing runs.  See `help yoke.graph`.
      g = yoke.graph ("record_begin", self);
    endfunction

    function counts = stats (self)
      ## counts = ctx.stats ()
      ##
      ## A struct of counters: launches, uploads, downloads, skipped_copies, ...
      counts = __yoke__ ("context_stats", self);
    endfunction

    function [records, dropped] = profile_records (self)
      ## [records, dropped] = ctx.profile_records ()
      ##
      ## Wait, and give the profile as a struct array, oldest first, and the number
      ## of older records that were dropped.  Times are in seconds since the
      ## context was made.  The setting "profile" must be on.
      [records, dropped] = __yoke__ ("profile_records", self);
    endfunction

    function profile_save (self, file)
      ## ctx.profile_save (file)
      ##
      ## Wait, and write the profile as a .json trace or an .html page.
      __yoke__ ("profile_save", self, file);
    endfunction

    function profile_clear (self)
      ## ctx.profile_clear ()
      ##
      ## Forget the profile's records.
      __yoke__ ("profile_clear", self);
    endfunction

    function disp (self)
      yoke.internal.show ("yoke.context", @() yoke.internal.place (device (self)));
    endfunction
  endmethods
endclassdef
