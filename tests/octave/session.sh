#!/bin/sh
# Usage: session.sh OCTAVE...
# What takes a whole Octave process: the example, the exit, and Ctrl-C.
set -eu

"$@" "$TOP_SRCDIR/tests/octave/run_tests.m"

"$@" "$TOP_SRCDIR/examples/heat.m" > heat.txt
if [ -x "$TOP_BUILDDIR/examples/heat" ]; then
    "$TOP_BUILDDIR/examples/heat" | grep -F "answer:  $(cat heat.txt) "
fi
test "$(wc -l < "$TOP_SRCDIR/examples/heat.m")" -le 10

# The same system, solved directly.
"$@" "$TOP_SRCDIR/examples/conjugate_gradients.m" | grep -F "$("$@" --eval '
    x = gallery ("poisson", 64) \ ones (64^2, 1);
    printf ("centre %.1f", fix (10 * x(32 * 64 + 33)) / 10)')"

"$@" "$TOP_SRCDIR/tests/octave/lifetime.m"
grep -q spin at-exit.json

# The kernel never ends, so only the interrupt can lead to the clean-up.
"$@" --eval '
    ctx = yoke.context ();
    prog = ctx.program ("kernel void f(global volatile int *x) { while (!*x) {} }");
    x = ctx.zeros (1, "int32");
    prog.f (x, "size", 1);
    unwind_protect
      system (sprintf ("sleep 1; kill -INT %d", getpid ()), false, "async");
      ctx.finish ();
    unwind_protect_cleanup
      fclose (fopen ("interrupted", "w"));
      kill (getpid (), SIG ().KILL);
    end_unwind_protect' || :
test -e interrupted
