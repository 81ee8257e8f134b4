## x = gather (G)
## [x, y, ...] = gather (G, H, ...)
##
## Wait for a gpuArray, and give a copy of it as a matrix.  Any other value is
## returned as it is.
##
## See also: gpuArray.

function varargout = gather (varargin)
  varargout = varargin;
endfunction
