function varargout = subsref (self, index)
  varargout = __yoke__ ("kernel_subsref", self, index, nargout, self.id);
endfunction
