EXTRA_DIST += tests/octave/tests.cmake tests/octave/run_tests.m tests/octave/fails.m \
	tests/octave/kernels.cl tests/octave/launches.tst tests/octave/buffers.tst \
	tests/octave/context.tst tests/octave/lifetime.m tests/octave/session.sh tests/octave/install.sh
