octave_code = $(SHELL) $(srcdir)/bindings/octave/layout.sh
octave_sources = \
	bindings/octave/src/array.c \
	bindings/octave/src/binding.h \
	bindings/octave/src/buffer.c \
	bindings/octave/src/context.c \
	bindings/octave/src/convert.c \
	bindings/octave/src/elementwise.c \
	bindings/octave/src/gateway.c \
	bindings/octave/src/handle.c \
	bindings/octave/src/indexing.c \
	bindings/octave/src/launch.c \
	bindings/octave/src/program.c \
	bindings/octave/src/queue.c \
	bindings/octave/src/reduction.c \
	bindings/octave/src/structs.c \
	bindings/octave/src/tune.c
octave_interpreter = $(srcdir)/bindings/octave/src/interpreter.cpp
octave_package = yoke-octave-$(VERSION)
EXTRA_DIST += bindings/octave/DESCRIPTION.in bindings/octave/inst bindings/octave/src/package.mk \
	bindings/octave/layout.sh bindings/octave/methods.txt bindings/octave/shared \
	bindings/octave/src/interpreter.cpp \
	examples/heat.m examples/conjugate_gradients.m bench/launch.m

# $(octave_layout) FOLDER [OCTAVE-VERSION] makes the part of a package that needs no compiler.
octave_layout = layout() { \
	rm -rf "$$1" && $(octave_code) "$$1/inst" "$$2" && \
	cp $(srcdir)/LICENSE "$$1/COPYING" && \
	sed 's/[@]VERSION@/$(VERSION)/' $(srcdir)/bindings/octave/DESCRIPTION.in > "$$1/DESCRIPTION"; \
	}; layout

PHONY += octave-package clean-octave install-octave uninstall-octave
octave-package:
	@$(octave_layout) $(octave_package)
	@$(MKDIR_P) $(octave_package)/src
	@cp $(srcdir)/bindings/octave/src/*.[ch] $(octave_interpreter) $(octave_package)/src
	@cp $(srcdir)/bindings/octave/src/package.mk $(octave_package)/src/Makefile
	@tar czf $(octave_package).tar.gz $(octave_package)
	@rm -rf $(octave_package)
	@echo "In Octave, once yoke is installed: pkg install $(octave_package).tar.gz"

CLEAN_LOCAL += clean-octave
clean-octave:
	rm -rf octave bindings/octave/interpreter.o $(octave_package) $(octave_package).tar.gz

if BUILD_OCTAVE
# Octave's errors are C++ exceptions, which pass through this C.
noinst_LTLIBRARIES += bindings/octave/libmex.la
bindings_octave_libmex_la_SOURCES = $(octave_sources)
bindings_octave_libmex_la_CPPFLAGS = $(AM_CPPFLAGS) $(OCTAVE_CPPFLAGS) \
	-DMX_HAS_INTERLEAVED_COMPLEX=1
bindings_octave_libmex_la_CFLAGS = $(AM_CFLAGS) -fexceptions

octave_version = $$($(MKOCTFILE) -p OCTAVE_VERSION)
octave_objects = bindings/octave/libmex.la libyoke.la bindings/octave/interpreter.o
# At its exit, Octave unloads the file before it frees the last objects, whose code is in it.
octave_link = $(MKOCTFILE) --mex -R2018a -Wl,-u,mexFunction -Wl,-z,nodelete \
	bindings/octave/.libs/libmex.a bindings/octave/interpreter.o -L.libs -lyoke

# With the folder octave/ on its path, Octave runs the binding from the build tree.
ALL_LOCAL += octave-code octave/__yoke__.mex
PHONY += octave-code
octave-code:
	@test -e octave/.made && test -z "$$(find $(srcdir)/bindings/octave -newer octave/.made)" || \
		{ rm -rf octave/[@+]* octave/*.m && $(octave_code) octave $(octave_version) && \
		touch octave/.made; }
octave/__yoke__.mex: $(octave_objects)
	$(AM_V_at)$(MKDIR_P) octave
	$(AM_V_GEN)$(octave_link) -Wl,-rpath,$(abs_builddir)/.libs -o $@
bindings/octave/interpreter.o: bindings/octave/src/interpreter.cpp
	$(AM_V_GEN)$(MKOCTFILE) -g0 -std=gnu++17 -c -o $@ $(octave_interpreter)

# An install for the whole system goes through pkg, so that `pkg load yoke` works.
octave_is_global = test -z "$(DESTDIR)" && test "$$(id -u)" = 0 && \
	{ test "$(prefix)" = /usr/local || test "$(prefix)" = /usr; }
# Distributions forbid a RUNPATH to the folders that the loader always searches.
octave_runpath = $$(case $(libdir) in (/usr/lib | /usr/lib64 | /usr/lib/*-linux-*) ;; \
	(*) echo -Wl,-rpath,$(libdir) ;; esac)
octave_eval = $(OCTAVE) --no-init-file --no-history --quiet --eval

INSTALL_LOCAL += install-octave
install-octave: $(octave_objects)
	@set -e; stage=$$(mktemp -d); trap 'rm -rf "$$stage"' EXIT; \
	$(octave_layout) "$$stage/yoke" $(octave_version); \
	$(octave_link) $(octave_runpath) -o "$$stage/yoke/inst/__yoke__.mex"; \
	if $(octave_is_global); then \
		(cd "$$stage" && umask 022 && tar czf yoke.tar.gz yoke && \
			$(octave_eval) 'pkg install -global yoke.tar.gz'); \
		echo "In Octave: pkg load yoke"; \
	else \
		(cd "$$stage/yoke/inst" && find . -type f) | while read -r file; do \
			$(MKDIR_P) "$(DESTDIR)$(octavedir)/$${file%/*}"; \
			$(INSTALL_DATA) "$$stage/yoke/inst/$$file" "$(DESTDIR)$(octavedir)/$$file"; \
		done; \
		echo "In Octave: addpath (\"$(octavedir)\")"; \
	fi

UNINSTALL_LOCAL += uninstall-octave
uninstall-octave:
	if $(octave_is_global); then $(octave_eval) 'pkg uninstall -global yoke' || :; fi
	cd "$(DESTDIR)$(octavedir)" 2>/dev/null || exit 0; \
	rm -rf +yoke* @yoke* @gpuArray __yoke_* gather.m isgpuarray.m
endif
