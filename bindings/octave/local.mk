octave_inst = $(srcdir)/bindings/octave/inst
octave_sources = \
	bindings/octave/src/binding.h bindings/octave/src/buffer.c bindings/octave/src/context.c \
	bindings/octave/src/convert.c bindings/octave/src/gateway.c bindings/octave/src/handle.c \
	bindings/octave/src/launch.c bindings/octave/src/program.c bindings/octave/src/queue.c
octave_package = yoke-octave-$(VERSION)
EXTRA_DIST += bindings/octave/DESCRIPTION.in bindings/octave/inst bindings/octave/src/package.mk \
	examples/heat.m bench/launch.m

# $(octave_layout) FOLDER makes the part of a package that needs no compiler.
octave_layout = layout() { \
	rm -rf "$$1" && $(MKDIR_P) "$$1" && cp -R $(octave_inst) "$$1/inst" && chmod -R u+w "$$1" && \
	cp $(srcdir)/LICENSE "$$1/COPYING" && \
	sed 's/[@]VERSION@/$(VERSION)/' $(srcdir)/bindings/octave/DESCRIPTION.in > "$$1/DESCRIPTION"; \
	}; layout

PHONY += octave-package clean-octave install-octave uninstall-octave
octave-package:
	@$(octave_layout) $(octave_package)
	@$(MKDIR_P) $(octave_package)/src
	@cp $(srcdir)/bindings/octave/src/*.[ch] $(octave_package)/src
	@cp $(srcdir)/bindings/octave/src/package.mk $(octave_package)/src/Makefile
	@tar czf $(octave_package).tar.gz $(octave_package)
	@rm -rf $(octave_package)
	@echo "In Octave, once yoke is installed: pkg install $(octave_package).tar.gz"

CLEAN_LOCAL += clean-octave
clean-octave:
	rm -rf octave $(octave_package) $(octave_package).tar.gz

if BUILD_OCTAVE
# Octave's errors are C++ exceptions, which pass through this C.
noinst_LTLIBRARIES += bindings/octave/libmex.la
bindings_octave_libmex_la_SOURCES = $(octave_sources)
bindings_octave_libmex_la_CPPFLAGS = $(AM_CPPFLAGS) $(OCTAVE_CPPFLAGS) \
	-DMX_HAS_INTERLEAVED_COMPLEX=1
bindings_octave_libmex_la_CFLAGS = $(AM_CFLAGS) -fexceptions

# $(octave_methods) FOLDER links the classes' subsref to the MEX file in it. Being one file, they
# share one table of objects.
octave_methods = methods() { for class in program kernel; do \
	ln -sf ../../__yoke__.mex "$$1/+yoke/@$$class/subsref.mex" || return; done; }; methods

octave_link = $(MKOCTFILE) --mex -R2018a -Wl,-u,mexFunction bindings/octave/.libs/libmex.a \
	-L.libs -lyoke

# With the folder octave/ on its path, Octave runs the binding from the build tree.
ALL_LOCAL += octave/__yoke__.mex
octave/__yoke__.mex: bindings/octave/libmex.la libyoke.la
	$(AM_V_at)$(MKDIR_P) octave
	$(AM_V_at)rm -rf octave/+yoke && cp -Rs $(abs_srcdir)/bindings/octave/inst/+yoke octave
	$(AM_V_at)find octave -type d -exec chmod u+w {} +
	$(AM_V_at)$(octave_methods) octave
	$(AM_V_GEN)$(octave_link) -Wl,-rpath,$(abs_builddir)/.libs -o $@

# An install for the whole system goes through pkg, so that `pkg load yoke` works.
octave_is_global = test -z "$(DESTDIR)" && test "$$(id -u)" = 0 && \
	{ test "$(prefix)" = /usr/local || test "$(prefix)" = /usr; }
octave_eval = $(OCTAVE) --no-init-file --no-history --quiet --eval

INSTALL_LOCAL += install-octave
install-octave: bindings/octave/libmex.la libyoke.la
	@set -e; stage=$$(mktemp -d); trap 'rm -rf "$$stage"' EXIT; \
	$(octave_layout) "$$stage/yoke"; \
	$(octave_link) -Wl,-rpath,$(libdir) -o "$$stage/yoke/inst/__yoke__.mex"; \
	if $(octave_is_global); then \
		$(octave_methods) "$$stage/yoke/inst"; \
		(cd "$$stage" && umask 022 && tar czf yoke.tar.gz yoke && \
			$(octave_eval) 'pkg install -global yoke.tar.gz'); \
		echo "In Octave: pkg load yoke"; \
	else \
		(cd "$$stage/yoke/inst" && find . -type f) | while read -r file; do \
			$(MKDIR_P) "$(DESTDIR)$(octavedir)/$${file%/*}"; \
			$(INSTALL_DATA) "$$stage/yoke/inst/$$file" "$(DESTDIR)$(octavedir)/$$file"; \
		done; \
		$(octave_methods) "$(DESTDIR)$(octavedir)"; \
		echo "In Octave: addpath (\"$(octavedir)\")"; \
	fi

UNINSTALL_LOCAL += uninstall-octave
uninstall-octave:
	if $(octave_is_global); then $(octave_eval) 'pkg uninstall -global yoke' || :; fi
	rm -rf "$(DESTDIR)$(octavedir)/+yoke" "$(DESTDIR)$(octavedir)/__yoke__.mex"
endif
