## Solves Poisson's equation on a plate by conjugate gradients. The matrix is a stencil kernel of our
## own, and the rest is array code. Only the test of convergence reads from the device.

prog = yoke.load (fullfile (fileparts (mfilename ("fullpath")), "conjugate_gradients.cl"));
n = 64;
b = gpuArray (ones (n, "single"));
x = zeros (n, "like", b);
r = p = b;
rho = sumsq (r(:));
steps = 0;
while (rho > 1e-6)
  q = prog.laplacian (yoke.out (p), p, n, n, "size", [n, n]);
  alpha = rho / dot (p(:), q(:));
  x += alpha * p;
  r -= alpha * q;
  previous = rho;
  rho = sumsq (r(:));
  p = r + rho / previous * p;
  steps += 1;
endwhile
printf ("%d steps, centre %.2f\n", steps, gather (x(n / 2 + 1, n / 2 + 1)));
