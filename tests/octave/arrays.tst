## gpuArray: values, kernels, errors and what moves.

%!shared ctx, prog, M, G
%! ctx = yoke.default_context ();
%! prog = ctx.load (file_in_loadpath ("kernels.cl"));
%! M = single (magic (4)(:, 1:3));
%! G = gpuArray (M);

%!test  # it is a value
%! H = G;
%! lazy = H + 1;
%! H(2, :) = 0;
%! H(end+1, 2) = 7;
%! expected = [M(1, :); 0 0 0; M(3:4, :); 0 7 0];
%! assert (nthargout (1:3, @gather, G, H, lazy), {M, expected, M + 1});
%! assert ({class(G), classUnderlying(G), isgpuarray(G), isgpuarray(M), gather(M)},
%!         {"gpuArray", "single", true, false, M});
%! assert (evalc ("G"), ["G = gpuArray 4x3 single\n\n", disp(M), "\n"]);

%!test  # a kernel returns what it writes, and takes views and numbers on the device
%! Y = prog.saxpy (G(:, 1)', G(4:-1:1, 2), G(1, 1), "size", 4);
%! assert (isgpuarray (Y));
%! assert (nthargout (1:2, @gather, Y, G), {M(:, 1)' + M(1, 1) * M(4:-1:1, 2)', M});

%!test  # a copy of a buffer does not follow it
%! u = ctx.buffer (M);
%! H = gpuArray (u);
%! u(1) = 0;
%! assert (nthargout (1:2, @gather, H, u), {M, reshape([0, M(2:end)], size (M))});
%! assert (! isobject (nthargout (2, @gather, H, u)));

%!test  # an expression is one launch, and only its result is downloaded
%! mock = yoke.context ("backend", "mock");
%! X = gpuArray (M, mock);
%! total = gather (sum (sqrt (abs (2 * X(:) - X(:) .^ 2))));
%! assert (total, sum (sqrt (abs (2 * M(:) - M(:) .^ 2))), 1e-4);
%! assert ([mock.stats.launches, mock.stats.downloads, mock.stats.download_bytes], [1, 1, 4]);
%! fails (@() X + G, "yoke:argument", "context");

%!test  # a root or a power of a negative number is complex
%! assert (gather (sqrt (gpuArray ([4, -4]))), [2, 2i], eps);
%! assert (gather (gpuArray ([4, -8]) .^ (1 / 3)), [4, -8] .^ (1 / 3), 1e-14);
%! assert (isreal (log (G)));
%! fails (@() acos (G), "yoke:unsupported", "gather");

%!test  # like makes a gpuArray of the same class
%! assert (gather (zeros (2, 3, "like", G)), zeros (2, 3, "single"));
%! assert (gather (ones (2, "like", int8 (G))), ones (2, "int8"));
%! assert (gather (nan (size (G), "like", G)), nan (4, 3, "single"));
%! rand ("state", 1);
%! [R, N] = gather (rand (1, 1e4, "like", G), randn (1, 1e4, "like", G));
%! assert ([mean(R), var(R), mean(N), var(N)], single ([1/2, 1/12, 0, 1]), 0.05);
%! rand ("state", 1);
%! assert (gather (rand (1, 1e4, "like", G)), R);

%!function [y, steps] = halve (x)
%!  steps = 0;
%!  y = x;
%!  while (y > 3 && steps < 9)
%!    y /= 2;
%!    steps += 1;
%!  endwhile
%!  if (y > 2)
%!    y = sqrt (y - 2);
%!  endif
%!endfunction

%!test  # arrayfun takes a function of scalars, with its branches and loops
%! f = @(x, y) x^2 / y + max (x, 3) * sin (y);
%! assert (gather (arrayfun (f, G, M + 1)), arrayfun (f, M, M + 1), 1e-5);
%! assert (gather (arrayfun (@(x, y) x * y, gpuArray ([1; 2]), [3, 4])), [3 4; 6 8]);
%! [y, steps] = arrayfun (@halve, G);
%! assert (nthargout (1:2, @gather, y, steps), nthargout (1:2, @arrayfun, @halve, M), 1e-6);
%! fails (@() arrayfun (@(x) x + rand (), G), "yoke:unsupported", "random");
%! fails (@() arrayfun (@(x) sum (x * [1 2]), G), "yoke:unsupported", "scalars");

%!test  # the user's own C
%! assert (gather (yoke.map ("x > 8 ? x : a * x", "x", G, "a", 0.5)), merge (M > 8, M, M / 2));
%! assert (gather (yoke.map ("x / 2", "x", G, "int32")), int32 (fix (M / 2)));
%! assert (gather (yoke.reduce ("max(a, b)", 0, G, 2)), max (M, [], 2));
%! assert (gather (yoke.scan ("a + b", 0, G)), cumsum (M));
%! fails (@() yoke.map ("x + nothing", "x", G), "yoke:build", "nothing");

%!test  # a mistake is refused where it is made, with the sizes
%! fails (@() G + G', "yoke:argument", "op1 is 4x3, op2 is 3x4");
%! fails (@() G * G, "yoke:argument", "op1 is 4x3, op2 is 4x3");
%! fails (@() G(5, 1), "yoke:argument", "index 5 is out of bound 4");
%! fails (@() G(0), "yoke:argument", "from 1 up");
%! fails (@() G(gpuArray ([1, 13])), "yoke:argument", "13");
%! fails (@() sum (G, 0), "yoke:argument", "DIM");
%! fails (@() G \ M, "yoke:unsupported", "gather");
%!warning <4x3 vs 3x4> fails (@() [G, G'], "", "horzcat");
%!error <binary operator> int8 (G) + int16 (G);
