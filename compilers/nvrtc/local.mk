if BUILD_CUDA
noinst_LTLIBRARIES += compilers/nvrtc/libnvrtc_compiler.la
compilers_nvrtc_libnvrtc_compiler_la_SOURCES = compilers/nvrtc/api.h compilers/nvrtc/compile.c \
	compilers/nvrtc/nvrtc.h compilers/nvrtc/ptx.c compilers/nvrtc/ptx.h compilers/nvrtc/toolkit.c \
	compilers/nvrtc/flow.c compilers/nvrtc/headers.c compilers/nvrtc/headers.h \
	compilers/nvrtc/tokens.h compilers/nvrtc/traits.c
compilers_nvrtc_libnvrtc_compiler_la_LIBADD = -ldl
endif
