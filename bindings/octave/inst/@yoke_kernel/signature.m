## text = k.signature ()
##
## The kernel's name and parameters: "saxpy(float* y, const float* x, float a)".

function text = signature (self)
  text = __yoke__ ("kernel_signature", self);
endfunction
