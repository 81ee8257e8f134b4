## Octave's own functions and statements, given yoke's objects.

%!shared ctx, prog
%! ctx = yoke.context ();
%! prog = ctx.load (file_in_loadpath ("kernels.cl"));

%!test  # conditions and questions go by the values
%! for make = {@(x) ctx.buffer(x), @(x) gpuArray(x, ctx)}
%!   on = make{1};
%!   taken = [];
%!   for x = {1, 0, [1 1], [1 0], [], true}
%!     if (on (x{1}))
%!       taken(end+1) = 1;
%!     else
%!       taken(end+1) = 0;
%!     endif
%!   endfor
%!   assert (taken, [1 0 1 0 0 1]);
%!   u = on (single ([0 1 2]));
%!   assert (any (u) && ! all (u) && isequal (u, 0:2) && ! isequal (u, 1:3) && size_equal (u, 1:3)
%!           && isreal (u) && isnumeric (u) && isfloat (u) && isrow (u) && all (u == 0:2));
%!   assert ({sizeof(u), sprintf("%g,", u), (10:10:30)(on ([3 1]))}, {12, "0,1,2,", [30 10]});
%! endfor
%! assert (isa (ctx.buffer (single (1)), {"single", "float", "double"}), [true, true, false]);

%!test  # what would need the host says so
%! u = ctx.buffer (1:3);
%! fails (@() cat (2, u, u), "yoke:unsupported", "gather");
%! fails (@() u + 1, "yoke:unsupported", "gpuArray (u)");
%! fails (@() fft (gpuArray (u)), "yoke:unsupported", "fft (gather (x))");
%! fails (@() cat (2, ctx, ctx), "yoke:argument", "cell array");
%! fails (@() ctx.lod (), "yoke:argument", "no method 'lod'");

%!test  # objects know their class, and are equal to themselves alone
%! assert ({class(ctx), class(prog), isa(prog, "yoke.program")}, {"yoke.context", "yoke.program", true});
%! assert ([ctx == ctx, ctx != ctx, isequal(ctx, ctx), ctx == prog, ctx == 1], logical ([1 0 1 0 0]));

%!test  # a saved workspace keeps its variables, and the values of buffers and gpuArrays
%! [u, G, k, q, answer] = deal (ctx.buffer (1:3), gpuArray (int8 (4:5), ctx), prog.saxpy, ctx.queue (), 42);
%! for format = {"-text", "-binary", "-v7"}
%!   u(1) += 1;
%!   warning ("error", "yoke:save", "local");
%!   save (format{1}, "saved", "ctx", "prog", "u", "G", "k", "q", "answer");
%!   loaded = load ("saved");
%!   assert ({loaded.answer, gather(loaded.u), gather(loaded.G)}, {42, gather(u), int8(4:5)});
%!   fails (@() loaded.ctx.zeros (1), "yoke:released", "loaded from a file");
%! endfor

%!warning <saved without its values>
%! u = ctx.zeros (1);
%! u.close ();
%! save ("saved", "u");
