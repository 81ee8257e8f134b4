## Raises an error from the method NAME.  Between brackets, Octave replaces the message
## of horzcat and vertcat by "method failed", so theirs is a warning too.

function refuse (name, identifier, varargin)
  if (any (strcmp (name, {"horzcat", "vertcat"})))
    warning ("off", "backtrace", "local");
    warning (identifier, varargin{:});
  endif
  error (identifier, varargin{:});
endfunction
