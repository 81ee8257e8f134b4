function varargout = subsref (self, index)
  varargout = yoke_internal.member (self, index, nargout);
endfunction
