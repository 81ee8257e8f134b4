## The cost of a launch from Octave: the median of several rounds, the final wait included.
## Run it as `octave-cli --path build/octave bench/launch.m`; YOKE_BACKEND picks the backend.

ctx = yoke.context ();
prog = ctx.program (["kernel void add(global float *a, global const float *b,", ...
                     "global const float *c, float k) { a[0] += k * b[0] * c[0]; }"]);
add = prog.add;
a = ctx.zeros (1, 1, "single");
b = c = ctx.buffer (single (1));
rounds = 5;
launches = 20000;
seconds = zeros (rounds, 2);

add (a, b, c, 0, "size", 1);
ctx.finish ();
for turn = 1:rounds
  start = tic ();
  for i = 1:launches
    prog.add (a, b, c, 2, "size", 1);
  endfor
  ctx.finish ();
  seconds(turn, 1) = toc (start);

  start = tic ();
  for i = 1:launches
    add (a, b, c, 2, "size", 1);
  endfor
  ctx.finish ();
  seconds(turn, 2) = toc (start);
endfor
assert (gather (a), single (2 * 2 * rounds * launches));

disp (ctx);
micros = 1e6 * seconds / launches;
forms = {"prog.add (...)", "add (...)"};
for form = 1:2
  printf ("  %-15s %5.1f us per launch (%.1f to %.1f)\n", forms{form}, median (micros(:, form)),
          min (micros(:, form)), max (micros(:, form)));
endfor
