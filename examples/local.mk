EXTRA_DIST += examples/example.h examples/plate.h examples/heat.cl examples/heat.f90 examples/heat.comp \
	examples/heat_rows.cl examples/mandelbrot.cl examples/life.cl \
	examples/black_scholes.cl examples/nbody.cl examples/matmul.cl \
	examples/conjugate_gradients.cl examples/rotate.cl
EXTRA_DIST += examples/testing/CMakeLists.txt examples/testing/check_difference.c \
	examples/testing/difference.cu examples/testing/test_difference.py

example_cppflags = $(AM_CPPFLAGS) $(PNG_CFLAGS) -DKERNELS='"$(abs_top_srcdir)/examples"'
example_libs = libyoke.la $(PNG_LIBS) -lm

if BUILD_EXAMPLES
noinst_PROGRAMS += examples/heat
examples_heat_CPPFLAGS = $(example_cppflags)
examples_heat_LDADD = $(example_libs)
noinst_PROGRAMS += examples/heat_two_devices
examples_heat_two_devices_CPPFLAGS = $(example_cppflags)
examples_heat_two_devices_LDADD = $(example_libs)
noinst_PROGRAMS += examples/mandelbrot
examples_mandelbrot_CPPFLAGS = $(example_cppflags)
examples_mandelbrot_LDADD = $(example_libs)
noinst_PROGRAMS += examples/life
examples_life_CPPFLAGS = $(example_cppflags)
examples_life_LDADD = $(example_libs)
noinst_PROGRAMS += examples/black_scholes
examples_black_scholes_CPPFLAGS = $(example_cppflags)
examples_black_scholes_LDADD = $(example_libs)
noinst_PROGRAMS += examples/nbody
examples_nbody_CPPFLAGS = $(example_cppflags)
examples_nbody_LDADD = $(example_libs)
noinst_PROGRAMS += examples/matmul
examples_matmul_CPPFLAGS = $(example_cppflags)
examples_matmul_LDADD = $(example_libs)
noinst_PROGRAMS += examples/conjugate_gradients
examples_conjugate_gradients_CPPFLAGS = $(example_cppflags)
examples_conjugate_gradients_LDADD = $(example_libs)
noinst_PROGRAMS += examples/rotate
examples_rotate_CPPFLAGS = $(example_cppflags)
examples_rotate_LDADD = $(example_libs)
if BUILD_MPI
noinst_PROGRAMS += examples/heat_mpi
examples_heat_mpi_CPPFLAGS = $(example_cppflags) $(MPI_CFLAGS)
examples_heat_mpi_LDADD = $(example_libs) $(MPI_LIBS)
endif
endif
