function varargout = subsref (self, index)
  varargout = __yoke__ ("program_subsref", self, index, nargout, self.id);
endfunction
