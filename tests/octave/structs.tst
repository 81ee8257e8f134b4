## Structs, padded vectors and null pointers.

%!shared ctx, prog, bodies
%! ctx = yoke.context ();
%! prog = ctx.program (["typedef struct { char kind; float3 at; double mass; } body;", ...
%!   "typedef struct { short id; body pair[2]; } orbit;", ...
%!   "kernel void move(global body *b, float by) { b[get_global_id(0)].at += by; }", ...
%!   "kernel void weigh(global double *y, orbit o) { *y = o.id + o.pair[1].mass * o.pair[0].at.z; }", ...
%!   "kernel void turn(global float3 *p) { p[get_global_id(0)] = p[get_global_id(0)].zxy; }", ...
%!   "kernel void either(global int *y, global const int *x) { *y = x ? *x : -1; }"]);
%! bodies = struct ("kind", {1, 2, 3}, "at", {[1 2 3], [4 5 6], [7 8 9]}, "mass", {0.5, 1.5, 2.5});

%!test  # dtype has the compiler's fields and classes
%! assert (prog.dtype ("body"), struct ("kind", int8 (0), "at", single ([0 0 0]), "mass", 0));
%! assert (size (prog.dtype ("orbit").pair), [1, 2]);
%! fails (@() prog.dtype ("bodi"), "yoke:argument", "bodi");

%!test  # a struct array goes to a pointer, and comes back
%! moved = prog.move (bodies', 10, "size", 3);
%! assert (size (moved), [3, 1]);
%! assert (moved(2), struct ("kind", int8 (2), "at", single ([14 15 16]), "mass", 1.5));

%!test  # a struct goes by value, with its fields in any order
%! assert (prog.weigh (0, struct ("pair", bodies(1:2), "id", 100), "size", 1), 104.5);

%!test  # packed structs stay on the device
%! bytes = prog.pack ("body", bodies);
%! assert (size (bytes), [48, 3]);
%! assert (typecast (bytes(33:40, 2), "double"), 1.5);
%! u = ctx.buffer (bytes);
%! prog.move (yoke.raw (u), 1, "size", 3);
%! moved = prog.unpack ("body", u);
%! assert ([moved.at], single (2:10));

%!test  # a field that is missing, unknown or does not fit is named
%! fails (@() prog.move (rmfield (bodies, "mass"), 1, "size", 3), "yoke:argument", "mass");
%! fails (@() prog.move (setfield (bodies(1), "spin", 1), 1, "size", 1), "yoke:argument", "spin");
%! fails (@() prog.move (setfield (bodies(1), "kind", 300), 1, "size", 1), "yoke:argument", "kind");
%! fails (@() prog.move (setfield (bodies(1), "at", [1 2]), 1, "size", 1), "yoke:argument", "at");
%! fails (@() prog.turn (bodies, "size", 1), "yoke:argument", "got a struct");

%!test  # a 3xN matrix is padded for float3, and such a buffer is refused
%! p = single (reshape (1:12, 3, 4));
%! assert (prog.turn (p, "size", 4), p([3 1 2], :));
%! assert (prog.turn ([p; 0 0 0 0], "size", 4)(1:3, :), p([3 1 2], :));
%! fails (@() prog.turn (ctx.buffer (p), "size", 4), "yoke:argument", "pad");

%!test  # yoke.null is a null pointer
%! assert (prog.either (int32 (0), yoke.null (), "size", 1), int32 (-1));
%! assert (prog.either (int32 (0), int32 (7), "size", 1), int32 (7));

%!warning <dimension>
%! ctx.program ("kernel void f(global float *y) { y[get_global_id(0)] *= 2; }").f (
%!   ones (4, 3, "single"), "size", [4, 3]);
