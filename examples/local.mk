EXTRA_DIST += examples/heat.cl examples/heat.comp examples/example.h examples/plate.h

example_cppflags = $(AM_CPPFLAGS) $(PNG_CFLAGS) -DKERNELS='"$(abs_top_srcdir)/examples"'
example_libs = libyoke.la $(PNG_LIBS) -lm

if BUILD_EXAMPLES
noinst_PROGRAMS += examples/heat
examples_heat_CPPFLAGS = $(example_cppflags)
examples_heat_LDADD = $(example_libs)
endif
