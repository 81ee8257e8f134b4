ctx = yoke.context ();  # Heat spreads over a plate: 200 launches, one upload and one download.
prog = ctx.load ([mfilename("fullpath"), ".cl"]);
plate = zeros (700, 500, "single");  plate(301:400, 201:300) = 100;
u = ctx.buffer (plate);  v = ctx.zeros (size (u), "single");
for step = 1:200
  prog.heat (u, v, 700, 500, 0.2, "size", [700, 500]);
  [u, v] = deal (v, u);
endfor
printf ("%.4f\n", gather (u)(301, 201));
