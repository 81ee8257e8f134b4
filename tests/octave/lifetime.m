## Launches leave memory flat, `clear functions` and `clear all` are safe, and so is an exit with work in flight.

1;

function bytes = heap_after (launches, prog, y, x)
  for i = 1:launches
    prog.saxpy (y, x, 1, "size", 1);
  endfor
  gather (y);
  bytes = memory ().ram_used_octave;
endfunction

ctx = yoke.context ();
prog = ctx.load (file_in_loadpath ("kernels.cl"));
y = ctx.zeros (1, "single");
x = ctx.buffer (single (1));
warm = heap_after (10000, prog, y, x);
growth = heap_after (100000, prog, y, x) - warm;
assert (gather (y), single (110000));
## The least that malloc hands out would come to 3 MB.
assert (growth < 2e6, "100,000 launches took %d more bytes", growth);

clear functions;
prog.saxpy (y, x, 1, "size", 1);
y.view (1).evict ();
assert (y(1), single (110001));

clear all;

ctx = yoke.context ("profile", true, "profile_file", "at-exit.json");
prog = ctx.load (file_in_loadpath ("kernels.cl"));
global kept;
kept = ctx.zeros (1, "uint32");
ctx.scope_begin ();
prog.spin (kept, 1e7, "size", 1);
