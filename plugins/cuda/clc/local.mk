EXTRA_DIST += plugins/cuda/clc/builtins.cl
CLEANFILES += plugins/cuda/clc/builtins.c

if BUILD_CUDA
noinst_LTLIBRARIES += plugins/cuda/clc/libclc_route.la
plugins_cuda_clc_libclc_route_la_SOURCES = plugins/cuda/clc/clc.h \
	plugins/cuda/clc/blob.c plugins/cuda/clc/blob.h \
	plugins/cuda/clc/clang.c plugins/cuda/clc/clang.h \
	plugins/cuda/clc/compile.c plugins/cuda/clc/grid.c \
	plugins/cuda/clc/ir.c plugins/cuda/clc/ir.h \
	plugins/cuda/clc/options.c plugins/cuda/clc/options.h \
	plugins/cuda/clc/printf.c plugins/cuda/clc/printf.h \
	plugins/cuda/clc/ptx.c plugins/cuda/clc/ptx.h \
	plugins/cuda/clc/rewrite.c plugins/cuda/clc/rewrite.h \
	plugins/cuda/clc/signature.c plugins/cuda/clc/signature.h \
	plugins/cuda/clc/text.c plugins/cuda/clc/text.h plugins/cuda/clc/tools.c
nodist_plugins_cuda_clc_libclc_route_la_SOURCES = plugins/cuda/clc/builtins.c
endif

plugins/cuda/clc/builtins.c: $(srcdir)/plugins/cuda/clc/builtins.cl
	$(AM_V_GEN)$(MKDIR_P) plugins/cuda/clc && \
	{ echo 'const unsigned char clc_builtins[] = {' && \
	  od -An -v -tu1 $(srcdir)/plugins/cuda/clc/builtins.cl | $(SED) 's/[0-9][0-9]*/&,/g' && \
	  echo '0};'; } >$@.tmp && mv $@.tmp $@
