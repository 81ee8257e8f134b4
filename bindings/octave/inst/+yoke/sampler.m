## yoke.sampler (word, ...)
## yoke.sampler (image, word, ...)
##
## The argument for a sampler_t; or, for a GLSL sampler or a CUDA texture, an image with its sampler.
## The words are "nearest" or "linear"; "edge", "border", "repeat" or "mirror"; and "normalized".
## An image is width x height, or channels x width x height.
##
## See also: yoke.kernel.

function marked = sampler (varargin)
  marked = struct ("yoke_marker", "sampler", "value", [], "flags", 0);
  if (nargin > 0 && ! ischar (varargin{1}))
    marked.yoke_marker = "sampled";
    marked.value = varargin{1};
    varargin(1) = [];
  endif
  ## Each column holds a word's YOKE_SAMPLER_ flag, and which of the three choices it makes.
  words = {"nearest", "linear", "edge", "border", "repeat", "mirror", "normalized"};
  table = [0, 32, 2, 4, 6, 8, 1; 1, 1, 2, 2, 2, 2, 3];
  choices = [0, 2, 0];
  for word = varargin
    at = ischar (word{1}) & strcmp (word{1}, words);
    if (! any (at))
      error ("yoke:argument", "yoke.sampler takes the words %s", strjoin (words, ", "));
    endif
    choices(table(2, at)) = table(1, at);
  endfor
  marked.flags = sum (choices);
endfunction
