# Builds the example plugin against an installed yoke. It uses yoke's headers, and links no library
# of yoke's.
CFLAGS ?= -O2 -g -Wall -Wextra
PKG_CONFIG ?= pkg-config
plugindir = $(shell $(PKG_CONFIG) --variable=plugindir yoke)

example.so: example.c
	$(CC) $(CPPFLAGS) $(CFLAGS) $(shell $(PKG_CONFIG) --cflags yoke) -pthread -fPIC \
		-fvisibility=hidden -shared -Wl,-z,defs $(LDFLAGS) -o $@ $<

check: example.so
	yoke-conform ./example.so

install: example.so
	install -D -m 644 example.so '$(DESTDIR)$(plugindir)/example.so'

clean:
	rm -f example.so

.PHONY: check install clean
