function varargout = subsref (self, index)
  name = index(1).subs;
  if (! strcmp (index(1).type, "."))
    error ("yoke:argument", "a program is called by a kernel's name: prog.name (...)");
  elseif (ismethod (self, name) && ! means_kernel (self, name, index))
    varargout = yoke_internal.member (self, index, nargout);
  elseif (isscalar (index))
    varargout = {kernel(self, name)};
  else
    [varargout{1:nargout}] = subsref (kernel (self, name), index(2:end));
  endif
endfunction

## A kernel hides the method of its name.  Except in a launch, these methods come first.
function answer = means_kernel (self, name, index)
  first = {"kernel", "kernels", "build_log", "device", "close", "keep", "delete", "disp"};
  is_launch = numel (index) == 2 && strcmp (index(2).type, "()");
  answer = (is_launch || ! any (strcmp (name, first))) && any (strcmp (name, kernels (self)));
endfunction
