function self = subsasgn (self, index, value)
  if (! isscalar (index) || ! strcmp (index.type, "()"))
    error ("yoke:argument", "a buffer is assigned to by index: u(...) = value");
  endif
  value = as_elements (self, value);
  if (isscalar (value) && all (strcmp (index.subs, ":")))
    fill (self, value);
    return;
  endif
  [axes, start, shape] = yoke_internal.block (self.dims, index.subs);
  if (! isempty (axes))
    check_value (value, shape, index.subs);
    x = repmat (value(:), prod (shape) / numel (value), 1);
    __yoke__ ("buffer_write_block", self, axes, start, as_elements (self, x));
  else
    [places, start, count] = yoke_internal.span (self.dims, index.subs);
    check_value (value, size (places), index.subs);
    x = __yoke__ ("buffer_read_block", self, [count; 1], start);
    x(places(:)) = value(:);
    __yoke__ ("buffer_write_block", self, [count; 1], start, as_elements (self, x));
  endif
endfunction

function check_value (value, shape, subs)
  if (! yoke_internal.fits (value, shape, subs))
    error ("yoke:argument", "the index selects %s elements, but the value has %s",
           yoke_internal.shape (shape), yoke_internal.shape (size (value)));
  endif
endfunction
