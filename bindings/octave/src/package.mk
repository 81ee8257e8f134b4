# `pkg install` runs this as src/Makefile, against the yoke that pkg-config finds.
MKOCTFILE ?= mkoctfile
PKG_CONFIG ?= pkg-config

all: ../inst/__yoke__.mex ../inst/__yoke_interpreter__.oct

../inst/__yoke_interpreter__.oct: interpreter.cpp
	$(MKOCTFILE) -g0 -std=gnu++17 -o $@ interpreter.cpp

../inst/__yoke__.mex: $(wildcard *.c *.h)
	@$(PKG_CONFIG) --exists yoke || { echo "yoke is not installed: run \`make install\` in" \
		"its source, or add its lib/pkgconfig to PKG_CONFIG_PATH" >&2; exit 1; }
	CFLAGS="$$($(MKOCTFILE) -p CFLAGS) -fexceptions" \
		$(MKOCTFILE) --mex -R2018a -D_GNU_SOURCE -o $@ $(wildcard *.c) \
		$$($(PKG_CONFIG) --cflags --libs yoke) -Wl,-rpath,$$($(PKG_CONFIG) --variable=libdir yoke)
