## Launching kernels on matrices.

%!shared ctx, prog, x
%! ctx = yoke.context ();
%! prog = ctx.load (file_in_loadpath ("kernels.cl"));
%! x = single ([1 2 3; 4 5 6]);

%!test  # the result is returned, and neither the matrix nor its alias changes
%! y = ones (2, 3, "single");
%! alias = y;
%! assert (prog.saxpy (y, x, 2, "size", 6), 1 + 2 * x);
%! assert (y, ones (2, 3, "single"));
%! assert (alias, ones (2, 3, "single"));

%!test  # one matrix can be two arguments
%! assert (prog.saxpy (x, x, 2, "size", 6), 3 * x);

%!test  # results come in parameter order, also for arguments by name
%! [low, high] = prog.split ("high", x, "x", x + 0.5, "low", x, "size", 6);
%! assert ({low, high}, {x, x + 1});

%!test  # a stated order holds for arguments and results
%! split = prog.kernel ("split", "order", {"x", "high", "low"});
%! [high, low] = split (x + 0.5, x, x, "size", 6);
%! assert ({low, high}, {x, x + 1});
%! assert (split (x + 0.5, x, x, "size", 6)(2), x(2) + 1);

%!test  # results can be indexed, and a chain of calls gives them all
%! assert (prog.saxpy (x(1:end), x, 1, "size", 6)(end), 2 * x(end));
%! [low, high] = ctx.load (file_in_loadpath ("kernels.cl")).split (x, x + 0.5, x, "size", 6);
%! assert ({low, high}, {x, x + 1});
%! u = ctx.buffer (x);
%! assert (evalc ('prog.saxpy (u, u, 1, "size", 6)'), "");

%!test  # every way to reach a kernel or a method gives as many results as are asked for
%! held.prog = prog;
%! [low, high] = held.prog.split (x(:, 1:end), x + 0.5, x, "size", 6);
%! assert ({low, high}, {x, x + 1});
%! assert (subsref (prog, substruct (".", "saxpy", "()", {x, x, 1, "size", 6})), 2 * x);
%! u = alias = ctx.buffer (x);
%! u(1) = 0;
%! u.fill (7);
%! [height, width] = u.size ();
%! assert ({height, width, alias(1)}, {2, 3, single(7)});
%! devices = ctx.devices ();
%! assert ({ctx.devices.name}, {devices.name});

%!test  # rows are the first dimension
%! assert (prog.place (zeros (2, 3, "int32"), 2, "size", [2, 3]), int32 ([0 1 2; 10 11 12]));

%!test  # every integer type, with 64-bit values kept exact
%! big = bitshift (uint64 (1), 63) + 1;
%! small = intmin ("int64") + 1;
%! found = cell (1, 8);
%! [found{:}] = prog.integers (int8 (-5), uint8 (200), int16 (-5), uint16 (6e4), int32 (-5),
%!                             uint32 (4e9), int64 (2), uint64 (2), small, big, "size", 1);
%! assert (isequal (found, {-6, 201, -6, 60001, -6, 4e9 + 1, small + 2, big + 2}));
%! assert (cellfun (@class, found, "UniformOutput", false),
%!         {"int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64"});

%!test  # a logical result is 0 or 1, whatever the kernel wrote
%! flags = prog.flag ([true, false], "size", 2);
%! assert (flags, [false, true]);
%! assert (typecast (flags, "uint8"), uint8 ([0, 1]));

%!test  # complex numbers are float2 and double2
%! [z, w] = prog.rotate_by (single ([1+2i, 3i]), [1+2i, 3+4i], 1i, "size", 2);
%! assert (z, single ([-2+1i, -3]));
%! assert (w, [2+1i, 4+3i]);

%!test  # ranges and diagonal matrices are matrices like any other
%! [z, w] = prog.rotate_by (diag (single ([1i, 1i, 1i])), 1i * eye (3), 1i, "size", 9);
%! assert ({z, w}, {-full(eye (3, "single")), full(eye (3))});
%! add = ctx.program ("kernel void f(global long *y) { y[2] += 1L << 52; }").f;
%! assert (add (yoke.raw (1:3), "size", 1), [1, 2, 6]);

%!test  # a complex matrix that has turned real is not taken for half as many pairs
%! z = single ([1+1i, 2+1i]) - 1i;
%! fails (@() prog.rotate_by (z, [1i, 1i], 1i, "size", 2), "yoke:argument", "use complex ()");
%! assert (prog.rotate_by (yoke.raw (z), 1i, [0, 1], "size", 1), single ([-2, 1]));

%!test  # structs, vectors, local memory, groups and offsets
%! pair = [typecast(int32 (3), "uint8"), typecast(single (0.5), "uint8")];
%! assert (prog.weigh (single (0), pair, 10:10:40, "size", 1), single (41.5));
%! assert (prog.reverse (x, yoke.local (12), "size", 6, "group", 3), reshape (x([3 2 1 6 5 4]), 2, 3));
%! assert (prog.reverse (x, yoke.local (12), "grid", 2, "block", 3), reshape (x([3 2 1 6 5 4]), 2, 3));
%! assert (prog.saxpy (x, x, 1, "size", 2, "offset", int8 (4)), [x(:, 1:2), 2 * x(:, 3)]);

%!test  # markers decide what is returned
%! high = prog.split (yoke.readonly (x), x, 7 * x, "size", 0);
%! assert (high, 7 * x);
%! [y, same] = prog.saxpy (x, yoke.inout (x), 1, "size", 6);
%! assert ({y, same}, {2 * x, x});
%! [low, high] = prog.split (yoke.out (x), x / 2, yoke.out (x), "size", 6);
%! assert ({low, high}, {floor(x / 2), ceil(x / 2)});
%! fails (@() prog.saxpy (yoke.out (yoke.readonly (x)), x, 1, "size", 6), "yoke:argument", "only one");

%!test  # empty matrices and a size of 0 are legal
%! assert (prog.saxpy (zeros (0, 3, "single"), single ([]), 2, "size", 0), zeros (0, 3, "single"));

%!test  # each bad argument is named, with its cure
%! bad = @(text, varargin) fails (@() prog.saxpy (varargin{:}), "yoke:argument", text);
%! bad ("saxpy: parameter 'x' is const float*, got a double matrix: use single", x, 1:6, 2, "size", 6);
%! bad ("parameter 'y' is float*, got int32", int32 (x), x, 2, "size", 6);
%! bad ("'x' is a sparse matrix: use full", x, sparse (2, 3), 2, "size", 6);
%! bad ("'a' must be numeric or logical, got a cell", x, x, {2}, "size", 6);
%! bad ("'a'", x, x, [1, 2], "size", 6);
%! bad ("'a'", x, x, 1i, "size", 6);
%! bad ("saxpy", x, x, "size", 6);
%! bad ("saxpy", x, x, 2, 3, "size", 6);
%! bad ("sise", x, x, 2, "size", 6, "sise", 6);
%! bad ('needs either "size"', x, x, 2);
%! bad ("'size' has no value", x, x, 2, "size");
%! bad ("'size' is given twice", x, x, 2, "size", 6, "size", 6);
%! bad ("whole number from 0 up, got -1", x, x, 2, "size", -1);
%! bad ("got 1.5", x, x, 2, "size", 1.5);
%! bad ("got nan", x, x, 2, "size", NaN);
%! bad ("1 to 3 numbers, got 6", x, x, 2, "size", x);
%! bad ("the size has 2 dimensions, but the group 1", x, x, 2, "size", [2, 3], "group", 2);
%! bad ("expected a yoke.queue, got a double", x, x, 2, "size", 6, "queue", 1);
%! fails (@() prog.place (int32 (0), 2.5, "size", 1), "yoke:argument", "2.5");
%! fails (@() prog.reverse (x, 12, "size", 6), "yoke:argument", "yoke.local (bytes)");
%! fails (@() prog.saxpi (x, x, 2, "size", 6), "yoke:argument", "saxpy");

%!error <returns the 1 parameters that it writes> [a, b] = prog.saxpy (x, x, 2, "size", 6);

%!test  # a program and a kernel show their signatures
%! signature = "saxpy(float* y, const float* x, float a)";
%! k = prog.saxpy;
%! assert (k.signature (), signature);
%! assert (evalc ("disp (k)"), ["  yoke.kernel ", signature, "\n"]);
%! assert (! isempty (strfind (evalc ("prog"), signature)));
%! assert (any (strcmp (prog.kernels, "weigh")));
%! assert (prog.device.name, ctx.device.name);

%!test  # options reach the compiler, and a kernel's name wins over a method's
%! named = ctx.program ("kernel void keep(global int *y) { *y = N; }", "options", "-DN=4");
%! assert (named.keep (int32 (0), "size", 1), int32 (4));
%! close (named);
%! fails (@() kernel (named, "keep"), "yoke:released", "program");

%!test  # a build error gives the line, and a file that is not there its name
%! fails (@() ctx.program ("\nkernel void f() { 100 %s; }"), "yoke:build", ":2:");
%! fails (@() ctx.load ("absent %d.cl"), "yoke:io", "absent %d.cl");
%! fails (@() ctx.program ("", "option", "-DN"), "yoke:argument", "the options are 'options'");

%!test  # tuning rejects a value that changes the results, and changes no data
%! source = "kernel void k(global float *y, int seconds) { y[get_global_id(0)] += seconds + (STEP == 3); }";
%! k = ctx.program (source, "options", "-DSTEP=1").k;
%! u = ctx.buffer (x);
%! best = k.tune (u, "seconds", 5, "size", 6, "groups", [4, 3], "defines", struct ("STEP", [3, 7]));
%! assert ({best.group, best.defines, gather(u)}, {3, struct("STEP", 7), x});
%! assert (best.kernel (x, 5, "size", 6), x + 5);
%! assert (k.tune (x, 5, "size", [6, 1], "groups", [2, 1]).group, [2, 1]);

%!test  # images are width x height, or channels x width x height
%! halve = ctx.program (["kernel void k(write_only image2d_t out, image2d_t in, sampler_t how) {" ...
%!   "int2 at = (int2)(get_global_id(0), get_global_id(1));" ...
%!   "write_imagef(out, at, read_imagef(in, how, convert_float2(2 * at + 1))); }"]);
%! grey = single (reshape (1:8, 4, 2));
%! assert (halve.k (single ([0; 0]), grey, yoke.sampler ("linear"), "size", [2 1]), single ([3.5; 5.5]));
%! colours = uint8 (reshape (1:64, 4, 4, 4));
%! half = halve.k (zeros (4, 2, 2, "uint8"), ctx.buffer (colours), yoke.sampler (), "size", [2 2]);
%! assert (half, colours(:, [2 4], [2 4]));
%! fail ('halve.k (grey, grey, yoke.sampler ("repeat"), "size", [1 1])', "needs normalized");
%! fail ('yoke.sampler ("cubic")', "takes the words");
