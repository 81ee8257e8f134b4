## An index that is no plain launch.  The MEX file calls this.

function results = member (self, index, count)
  results = {};
  name = index(1).subs;
  if (! strcmp (index(1).type, "."))
    error ("yoke:argument", "a program is called by a kernel's name: prog.name (...)");
  elseif (ismethod (self, name) && ! is_kernel (self, name))
    results = yoke_internal.member (self, index, count);
  elseif (isscalar (index))
    results = {kernel(self, name)};
  elseif (strcmp (index(2).type, "()"))
    results = {subsref(subsref (kernel (self, name), index(2)), index(3:end))};
  else
    results = yoke_internal.member (kernel (self, name), index(2:end), count);
  endif
endfunction

## Without a launch, prog.NAME is the method for these names, and else the kernel.
function answer = is_kernel (self, name)
  first = {"kernel", "kernels", "build_log", "device", "close", "keep", "delete", "disp"};
  answer = ! any (strcmp (name, first)) && any (strcmp (name, kernels (self)));
endfunction
