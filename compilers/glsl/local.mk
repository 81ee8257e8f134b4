if BUILD_SPIRV
noinst_LTLIBRARIES += compilers/glsl/libglsl.la
compilers_glsl_libglsl_la_SOURCES = compilers/glsl/glsl.c compilers/glsl/glsl.h
compilers_glsl_libglsl_la_CPPFLAGS = $(AM_CPPFLAGS) $(SPIRV_CFLAGS)
compilers_glsl_libglsl_la_LIBADD = $(SPIRV_LIBS)
endif
