# Each compiler is a library of its own. A plugin links those that it uses, this one, and libcommon.
noinst_LTLIBRARIES += compilers/libcompiler.la
compilers_libcompiler_la_SOURCES = compilers/compiler.c compilers/compiler.h
