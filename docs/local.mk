# The manual, and the reference of the C API, which is made from the headers as man pages.
reference_headers = $(srcdir)/include/yoke/yoke.h $(srcdir)/include/yoke/types.h \
	$(srcdir)/include/yoke/launch.h $(srcdir)/include/yoke/array.h \
	$(srcdir)/include/yoke/plugin.h $(srcdir)/include/yoke/cuda.h $(srcdir)/include/yoke/opencl.h

top_pages = README.md NEWS SECURITY.md

man3/yoke.3: $(srcdir)/scripts/reference.awk $(reference_headers)
	$(AM_V_GEN)rm -rf man3 && $(MKDIR_P) man3 && \
	$(AWK) -v folder=man3 -v version=$(PACKAGE_VERSION) -f $(srcdir)/scripts/reference.awk $(reference_headers)

ALL_LOCAL += man3/yoke.3
INSTALL_LOCAL += install-manual
UNINSTALL_LOCAL += uninstall-manual
CLEAN_LOCAL += clean-manual
PHONY += install-manual uninstall-manual clean-manual
install-manual: man3/yoke.3
	$(MKDIR_P) '$(DESTDIR)$(mandir)/man3' '$(DESTDIR)$(docdir)/docs'
	$(INSTALL_DATA) man3/*.3 '$(DESTDIR)$(mandir)/man3'
	$(INSTALL_DATA) $(top_pages:%=$(srcdir)/%) '$(DESTDIR)$(docdir)'
	$(INSTALL_DATA) $(srcdir)/docs/*.md $(srcdir)/docs/*.png '$(DESTDIR)$(docdir)/docs'
uninstall-manual: man3/yoke.3
	for page in man3/*.3; do rm -f "$(DESTDIR)$(mandir)/$$page"; done
	for page in $(top_pages) `cd $(srcdir) && echo docs/*.md docs/*.png`; do rm -f "$(DESTDIR)$(docdir)/$$page"; done
clean-manual:
	rm -rf man3
