classdef buffer < yoke.internal.scoped
  ## Data that stays on the device between launches, from ctx.buffer or ctx.zeros.
  ## A buffer is a handle: kernels change it in place, and after v = u both names
  ## mean the same data.
  ##
  ##   x = gather (u)    a copy, as a matrix
  ##   x = u(2:5)        a part of it; only the elements that the index spans move
  ##   u(:, 3) = 0       assignment, likewise
  ##
  ## size, numel, ndims, length, isempty, iscomplex and class answer as for the
  ## matrix, and isa (u, "yoke.buffer") is true.
  ##
  ## Methods: view, fill, copy_from, set_label, evict, export, close, keep.
  ##
  ## See also: yoke.context, yoke.kernel.

  properties (Access = private)
    dims = [0, 0];
  endproperties

  methods
    function self = buffer (dims, varargin)
      self.id = __yoke__ (varargin{:});
      self.dims = dims;
    endfunction

    function x = gather (self)
      ## x = gather (u)
      ##
      ## Wait for the kernels that write u, and give a copy of it as a matrix.
      x = reshape (__yoke__ ("buffer_read", self, 1, numel (self)), self.dims);
    endfunction

    function part = view (self, start, count)
      ## part = u.view (start, count)
      ##
      ## A buffer that is u(start:start+count-1) itself, as a column.  Without a
      ## count, it reaches to the end.
      if (nargin < 3)
        count = max (numel (self) - double (start) + 1, 0);
      endif
      part = yoke.buffer ([double(count), 1], "buffer_view", self, start, count);
    endfunction

    function fill (self, value, varargin)
      ## u.fill (value)
      ## u.fill (value, "queue", q)
      ##
      ## Set every element, on the device.
      __yoke__ ("buffer_fill", self, as_elements (self, value), varargin{:});
    endfunction

    function copy_from (self, source, varargin)
      ## u.copy_from (v)
      ## u.copy_from (v, "queue", q)
      ##
      ## Copy a buffer of the same class and number of elements, on the device.
      __yoke__ ("buffer_copy", self, source, varargin{:});
    endfunction

    function set_label (self, label)
      ## u.set_label (label)
      ##
      ## Name the buffer in messages, traces and profiles.
      __yoke__ ("buffer_set_label", self, label);
    endfunction

    function evict (self)
      ## u.evict ()
      ##
      ## Move the data to the host, and free its memory on the devices.
      __yoke__ ("buffer_evict", self);
    endfunction

    function export (self)
      ## u.export ()
      ##
      ## Evict the buffer, and let it outlive the scope that it was made in.
      __yoke__ ("buffer_export", self);
    endfunction

    function varargout = size (self, varargin)
      extents = self.dims;
      if (nargin > 1)
        asked = [varargin{:}];
        extents(end+1:max (asked)) = 1;
        extents = extents(asked);
      endif
      if (nargout > 1)
        varargout = num2cell (yoke.internal.fold (extents, nargout));
      else
        varargout = {extents};
      endif
    endfunction

    function n = numel (self, varargin)
      n = prod (self.dims);
    endfunction

    function n = ndims (self)
      n = numel (self.dims);
    endfunction

    function n = length (self)
      n = max (self.dims) * all (self.dims);
    endfunction

    function answer = isempty (self)
      answer = ! all (self.dims);
    endfunction

    function answer = iscomplex (self)
      answer = __yoke__ ("buffer_is_complex", self);
    endfunction

    function name = class (self)
      name = __yoke__ ("buffer_class", self);
    endfunction

    function last = end (self, position, count)
      extents = yoke.internal.fold (self.dims, count);
      last = extents(position);
    endfunction

    function varargout = subsref (self, index)
      if (! strcmp (index(1).type, "()"))
        ## This takes a method's result if it has one.  In Octave 10, nargout is numel (self).
        [varargout{1:0}] = builtin ("subsref", self, index);
        return;
      endif
      [places, start, count] = yoke.internal.span (self.dims, index(1).subs);
      x = reshape (__yoke__ ("buffer_read", self, start, count)(places), size (places));
      if (! isscalar (index))
        x = subsref (x, index(2:end));
      endif
      varargout = {x};
    endfunction

    function self = subsasgn (self, index, value)
      if (! isscalar (index) || ! strcmp (index.type, "()"))
        error ("yoke:argument", "a buffer is assigned to by index: u(...) = value");
      endif
      value = as_elements (self, value);
      if (isscalar (value) && all (strcmp (index.subs, ":")))
        fill (self, value);
        return;
      endif
      [places, start, count] = yoke.internal.span (self.dims, index.subs);
      squeezed = @(x) size (x)(size (x) != 1);
      if (! isscalar (value) && (numel (value) != numel (places)
          || (! isscalar (index.subs) && ! isequal (squeezed (value), squeezed (places)))))
        error ("yoke:argument", "the index selects %s elements, but the value has %s",
               yoke.internal.shape (size (places)), yoke.internal.shape (size (value)));
      endif
      if (numel (places) == count && all (diff (places(:)) == 1))
        x = zeros (count, 1, class (self));
      else
        x = __yoke__ ("buffer_read", self, start, count);
      endif
      x(places(:)) = value(:);
      __yoke__ ("buffer_write", self, start, as_elements (self, x));
    endfunction

    function disp (self)
      shape = yoke.internal.shape (self.dims);
      prefix = @() {"", "complex "}{1 + iscomplex(self)};
      yoke.internal.show ("yoke.buffer", @() [", ", shape, " ", prefix(), class(self)]);
    endfunction
  endmethods

  methods (Access = private)
    function x = as_elements (self, x)
      if (isa (x, "yoke.buffer") || ! (isnumeric (x) || islogical (x)))
        error ("yoke:argument", "a buffer takes a numeric or logical matrix, got a %s",
               builtin ("class", x));
      elseif (iscomplex (x) && ! iscomplex (self))
        error ("yoke:argument", "the buffer is real, got complex numbers");
      endif
      x = cast (full (x), class (self));
      if (iscomplex (self))
        x = complex (x);
      endif
    endfunction
  endmethods
endclassdef
