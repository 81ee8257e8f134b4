classdef program < yoke.internal.scoped
  ## Kernels that were built by ctx.load or ctx.program.
  ##
  ##   [a, b] = prog.name (argument, ..., "size", n)    launch the kernel NAME
  ##   k = prog.name                                    the kernel itself
  ##
  ## `help yoke.kernel` tells of arguments, options and results.
  ##
  ## Methods: kernel, kernels, build_log, device, close, keep.  If a kernel has
  ## the name of one, call the method as a function: close (prog).
  ##
  ## See also: yoke.context, yoke.kernel.

  methods
    function self = program (varargin)
      self.id = __yoke__ (varargin{:});
    endfunction

    ## subsref.mex, in this folder, is a link to __yoke__.mex.
    varargout = subsref (self, index);

    function k = kernel (self, name, varargin)
      ## k = prog.kernel (name)
      ## k = prog.kernel (name, "order", {parameter, ...})
      ##
      ## A kernel by name.  With "order", it takes its arguments and returns its
      ## results in that order, whatever order each variant lists them in.
      k = yoke.kernel ("program_kernel", self, name, varargin{:});
    endfunction

    function names = kernels (self)
      ## names = prog.kernels ()
      ##
      ## The names of the kernels, in a cell array.
      names = __yoke__ ("program_kernels", self);
    endfunction

    function text = build_log (self)
      ## text = prog.build_log ()
      ##
      ## What the compiler said.
      text = __yoke__ ("program_log", self);
    endfunction

    function info = device (self)
      ## info = prog.device ()
      ##
      ## The device on which launches without a queue run.
      info = __yoke__ ("program_device", self);
    endfunction

    function disp (self)
      line = @(name) ["\n    ", signature(kernel (self, name))];
      lines = @() strjoin (cellfun (line, kernels (self), "UniformOutput", false), "");
      yoke.internal.show ("yoke.program", @() [yoke.internal.place(device (self)), lines()]);
    endfunction
  endmethods

  methods (Hidden)
    function results = member (self, index, count)
      results = {};
      name = index(1).subs;
      if (! strcmp (index(1).type, "."))
        error ("yoke:argument", "a program is called by a kernel's name: prog.name (...)");
      elseif (ismethod (self, name))
        [results{1:count}] = builtin ("subsref", self, index);
      elseif (isscalar (index))
        results = {kernel(self, name)};
      else
        [results{1:count}] = subsref (kernel (self, name), index(2:end));
      endif
    endfunction
  endmethods
endclassdef
