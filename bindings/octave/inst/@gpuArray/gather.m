function varargout = gather (varargin)
  varargout = varargin;
  on_device = find (cellfun ("isclass", varargin, "gpuArray"));
  __yoke__ ("array_evaluate", varargin{on_device});
  for at = on_device
    varargout{at} = __yoke__ ("array_read", varargin{at});
  endfor
  for at = find (cellfun ("isclass", varargin, "yoke_buffer"))
    varargout{at} = gather (varargin{at});
  endfor
endfunction
