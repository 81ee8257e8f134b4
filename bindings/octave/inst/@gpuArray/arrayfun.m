## [A, B, ...] = arrayfun (f, G, H, ...)
##
## Apply f, a function of scalars, to each element, on the device.  The
## arguments broadcast.  f may use operators, element-wise functions, if, && and
## while.  It is not called for each element, but once for each way through its
## branches, so it must have no side effects and draw no random numbers.

function varargout = arrayfun (f, varargin)
  varargout = yoke_internal.gpu.trace_paths (f, varargin, max (nargout, 1));
endfunction
