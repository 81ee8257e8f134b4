# `pkg install` runs this as src/Makefile, against the yoke that pkg-config finds.
MKOCTFILE ?= mkoctfile
PKG_CONFIG ?= pkg-config

../inst/__yoke__.mex: $(wildcard *.c *.h) interpreter.o
	@$(PKG_CONFIG) --exists yoke || { echo "yoke is not installed: run \`make install\` in" \
		"its source, or add its lib/pkgconfig to PKG_CONFIG_PATH" >&2; exit 1; }
	CFLAGS="$$($(MKOCTFILE) -p CFLAGS) -fexceptions" \
		$(MKOCTFILE) --mex -R2018a -D_GNU_SOURCE -Wl,-z,nodelete -o $@ \
		$(wildcard *.c) interpreter.o \
		$$($(PKG_CONFIG) --cflags --libs yoke) -Wl,-rpath,$$($(PKG_CONFIG) --variable=libdir yoke)

interpreter.o: interpreter.cpp
	$(MKOCTFILE) -g0 -std=gnu++17 -c -o $@ interpreter.cpp
