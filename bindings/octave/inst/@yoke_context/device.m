## info = ctx.device ()
## info = ctx.device (which)
##
## A struct that describes the context's device, or another one: "cpu",
## "spirv:0", part of a name, or an index that counts from 0 as yoke-info's do.

function info = device (self, varargin)
  info = __yoke__ ("context_device", self, varargin{:});
endfunction
