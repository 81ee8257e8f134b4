function varargout = disp (self)
  [varargout{1:nargout}] = disp (gather (self));
endfunction
