## Calls Octave's function NAME with a copy of the values in place of each object.

function varargout = by_values (name, varargin)
  for at = find (cellfun ("isobject", varargin))
    varargin{at} = gather (varargin{at});
  endfor
  if (strcmp (name, "subsindex"))
    varargout = {yoke_internal.offsets(varargin{1})};
  else
    [varargout{1:nargout}] = feval (name, varargin{:});
  endif
endfunction
