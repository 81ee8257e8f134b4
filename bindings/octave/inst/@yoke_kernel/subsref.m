function varargout = subsref (self, index)
  if (! strcmp (index(1).type, "()"))
    varargout = yoke_internal.member (self, index, nargout);
  elseif (isscalar (index))
    [varargout{1:nargout}] = __yoke__ ("kernel_launch", self, index.subs{:});
  else
    varargout = {subsref(subsref (self, index(1)), index(2:end))};
  endif
endfunction
