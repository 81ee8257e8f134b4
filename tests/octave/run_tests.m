## Usage: run_tests.m FILE...
## Runs Octave's test blocks in each file, and exits with 77 if OpenCL has no device.

try
  yoke.context ("backend", "opencl").close ();
catch failure
  printf ("skipped: %s\n", failure.message);
  exit (merge (strcmp (failure.identifier, "yoke:device"), 77, 1));
end_try_catch

all_pass = true;
for file = argv ()'
  [passed, total] = test (file{1}, "quiet", stdout);
  printf ("%s: %d of %d pass\n", file{1}, passed, total);
  all_pass &= total > 0 && passed == total;
endfor
exit (! all_pass);
