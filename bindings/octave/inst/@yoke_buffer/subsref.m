function varargout = subsref (self, index)
  if (! strcmp (index(1).type, "()"))
    varargout = yoke_internal.member (self, index, nargout);
    return;
  endif
  [axes, start, shape] = yoke_internal.block (self.dims, index(1).subs);
  if (! isempty (axes))
    x = reshape (__yoke__ ("buffer_read_block", self, axes, start), shape);
  else
    [places, start, count] = yoke_internal.span (self.dims, index(1).subs);
    x = reshape (__yoke__ ("buffer_read_block", self, [count; 1], start)(places), size (places));
  endif
  if (! isscalar (index))
    x = subsref (x, index(2:end));
  endif
  varargout = {x};
endfunction
