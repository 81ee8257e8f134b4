EXTRA_DIST += tests/octave/tests.cmake tests/octave/run_tests.m tests/octave/fails.m \
	tests/octave/kernels.cl tests/octave/launches.tst tests/octave/buffers.tst \
	tests/octave/context.tst tests/octave/lifetime.m tests/octave/session.sh tests/octave/install.sh \
	tests/octave/agrees.m tests/octave/arrays.tst tests/octave/builtins.tst \
	tests/octave/audit.tst tests/octave/random_arrays.m tests/octave/structs.tst
