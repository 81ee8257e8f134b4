## Buffers.

%!shared ctx, prog, x
%! ctx = yoke.context ();
%! prog = ctx.load (file_in_loadpath ("kernels.cl"));
%! x = single (reshape (1:24, 2, 3, 4));

%!test  # a buffer is a copy of its matrix, and a handle that kernels change in place
%! u = ctx.buffer (x);
%! same = u;
%! returned = prog.saxpy (u, x, 1, "size", 24);
%! prog.saxpy (returned, ctx.buffer (x), 1, "size", 24);
%! assert (gather (same), 3 * x);
%! assert (x(end), single (24));

%!test  # it answers as its matrix does
%! for matrix = {x, int8([1; 2]), true(2), [1i, 2], single(1i), zeros(0, 3), uint64(7)}
%!   m = matrix{1};
%!   u = ctx.buffer (m);
%!   assert (gather (u), m);
%!   assert ({size(u), numel(u), ndims(u), length(u), isempty(u), iscomplex(u), class(u)},
%!           {size(m), numel(m), ndims(m), length(m), isempty(m), iscomplex(m), class(m)});
%!   assert (nthargout (1:2, @size, u), nthargout (1:2, @size, m));
%!   assert ([size(u, 1), size(u, 5)], [size(m, 1), 1]);
%!   assert (isa (u, "yoke.buffer"));
%! endfor
%! assert (evalc ("disp (ctx.buffer (1i * x))"), "  yoke.buffer, 2x3x4 complex single\n");

%!test  # zeros takes its arguments as Octave's does
%! assert (gather (ctx.zeros (2)), zeros (2));
%! assert (gather (ctx.zeros (2, 3, 1, "int16")), zeros (2, 3, "int16"));
%! assert (gather (ctx.zeros ([2, 1, 2], "logical")), false (2, 1, 2));
%! like = ctx.zeros (1, 2, "like", ctx.buffer (single (1i)));
%! assert ({class(like), iscomplex(like)}, {"single", true});
%! fails (@() ctx.zeros (2, "float32"), "yoke:argument", "single");
%! fails (@() ctx.zeros (2, -1), "yoke:argument", "got -1");
%! fails (@() ctx.zeros (2^40, 2^40), "yoke:argument", "more elements");
%! fails (@() ctx.buffer ("text"), "yoke:argument", "got a char");

%!test  # indexing reads and writes what it does in a matrix
%! indices = {{5}, {":"}, {[7, 3]}, {[7; 3]}, {[1 2; 9 4]}, {[]}, {x > 20}, {2, ":"}, ...
%!            {":", 2, [4, 1]}, {1, 2, 3, 1}, {":", ":"}};
%! for m = {x, x(:), x(:)'}
%!   for index = indices(1:merge (ndims (m{1}) == 3, numel (indices), 7))
%!     [expected, at] = deal (m{1}, index{1});
%!     u = ctx.buffer (expected);
%!     assert (u(at{:}), expected(at{:}));
%!     u(at{:}) = -expected(at{:});
%!     expected(at{:}) *= -1;
%!     assert (gather (u), expected);
%!     u(at{:}) = 0.5;
%!     expected(at{:}) = 0.5;
%!     assert (gather (u), expected);
%!   endfor
%! endfor
%! u = ctx.buffer (x);
%! assert ([u(end), u(1, end), u(end, 1, end)], [x(end), x(1, end), x(end, 1, end)]);
%! fails (@() u(25), "yoke:argument", "out of bound");

%!shared ctx, prog, u
%! ctx = yoke.context ();
%! prog = ctx.load (file_in_loadpath ("kernels.cl"));
%! u = ctx.zeros (2, 3, "single");
%!error <selects 1x2 elements, but the value has 1x3> u(1:2) = 1:3;
%!error <selects 2x3 elements, but the value has 3x2> u(:, :) = ones (3, 2);
%!error <the buffer is real> u(1) = 1i;
%!error id=yoke:argument u(7) = 1;

%!test  # a complex buffer stays complex when real numbers are assigned
%! z = ctx.buffer ([1i, 2i, 3i]);
%! z([1, 3]) = 5;
%! assert (gather (z), [5, 2i, 5]);

%!test  # a view shares its parent's data, and outlives its variable
%! whole = ctx.buffer (single (1:6));
%! part = whole.view (2, 3);
%! prog.saxpy (part, part, 9, "size", 3);
%! assert (gather (whole), single ([1 20 30 40 5 6]));
%! assert (gather (whole.view (5)), single ([5; 6]));
%! fails (@() whole.view (0, 1), "yoke:argument", "counts from 1");
%! fails (@() whole.view (5, 3), "yoke:argument", "3 elements from element 5 on");
%! clear whole;
%! assert (gather (part), single ([20; 30; 40]));

%!test  # fill, copy and evict
%! a = ctx.zeros (1, 4, "int32");
%! b = ctx.zeros (2, 2, "int32");
%! a.view (2, 2).fill (7, "queue", ctx.queue ());
%! b.copy_from (a);
%! b.evict ();
%! assert (gather (b), int32 ([0 7; 7 0]));
%! fails (@() b.fill ([1, 2]), "yoke:argument", "one number");
%! fails (@() b.copy_from (int32 (1:4)), "yoke:argument", "expected a yoke.buffer");

%!test  # a closed or deleted buffer is an error to use, and harmless to end again
%! closed = ctx.zeros (1);
%! closed.close ();
%! closed.close ();
%! fails (@() gather (closed), "yoke:released", "buffer");
%! deleted = ctx.zeros (1);
%! delete (deleted);
%! successor = ctx.buffer (5);
%! fails (@() gather (deleted), "yoke:released", "deleted");
%! assert (evalc ("disp (deleted)"), "  yoke.buffer, closed\n");
%! clear deleted;
%! assert (gather (successor), 5);
