profiledir = $(pkgdatadir)/profiles
dist_profile_DATA = conf/cpu.conf conf/debug.conf conf/gpu.conf conf/mock.conf
dist_man_MANS += conf/yoke.conf.5
EXTRA_DIST += conf/yoke.conf

# yoke.conf is the administrator's: install never replaces it, and uninstall keeps an edited one.
installed_conf = $(DESTDIR)$(sysconfdir)/yoke/yoke.conf
INSTALL_LOCAL += install-conf
UNINSTALL_LOCAL += uninstall-conf
PHONY += install-conf uninstall-conf
install-conf:
	$(MKDIR_P) "$(DESTDIR)$(sysconfdir)/yoke/conf.d"
	test -e "$(installed_conf)" || test -h "$(installed_conf)" || \
		$(INSTALL_DATA) $(srcdir)/conf/yoke.conf "$(installed_conf)"
uninstall-conf:
	! cmp -s $(srcdir)/conf/yoke.conf "$(installed_conf)" || rm -f "$(installed_conf)"
