# Each compiler is a library of its own. A plugin links those that it uses, this one, and libcommon.
noinst_LTLIBRARIES += compilers/libcompiler.la
compilers_libcompiler_la_SOURCES = \
	compilers/compiler.c compilers/compiler.h \
	compilers/source_text.c compilers/source_text.h \
	compilers/tokens.c compilers/tokens.h

# What the compilers that run other programs, or read debug information, share.
noinst_LTLIBRARIES += compilers/libtools.la
compilers_libtools_la_SOURCES = \
	compilers/debug_info.c compilers/debug_info.h \
	compilers/tools.c compilers/tools.h \
	compilers/workspace.c compilers/workspace.h

# These two need libtools.
noinst_LTLIBRARIES += compilers/clang/libclang.la
compilers_clang_libclang_la_SOURCES = \
	compilers/clang/find.c compilers/clang/find.h \
	compilers/clang/ir.c compilers/clang/ir.h \
	compilers/clang/signature.c compilers/clang/signature.h \
	compilers/clang/source.c compilers/clang/source.h

noinst_LTLIBRARIES += compilers/cpp/libcpp.la
compilers_cpp_libcpp_la_SOURCES = \
	compilers/cpp/dwarf.c compilers/cpp/dwarf.h \
	compilers/cpp/mangled.c compilers/cpp/mangled.h \
	compilers/cpp/names.c compilers/cpp/names.h \
	compilers/cpp/parameters.c compilers/cpp/parameters.h \
	compilers/cpp/types.c compilers/cpp/types.h

# A recipe that makes the OpenCL C file `from` a C array called `name`, which ends with a NUL.
EXTRA_DIST += compilers/clang/doubles.cl
shared_opencl_c = $(srcdir)/compilers/clang/doubles.cl
embed_opencl_c = $(MKDIR_P) $(@D) && \
	{ echo "const unsigned char $$name[] = {" && \
	  $(SED) -e '/^.include "doubles.cl"/{' -e 'r $(shared_opencl_c)' -e 'd' -e '}' \
	    $$(for file in $$from; do echo "$(srcdir)/$$file"; done) | \
	    od -An -v -tu1 | $(SED) 's/[0-9][0-9]*/&,/g' && \
	  echo '0};'; } >$@.tmp && mv $@.tmp $@
