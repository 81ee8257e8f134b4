EXTRA_DIST += bindings/cmake/yokeConfig.cmake.in bindings/cmake/yokeConfigVersion.cmake.in
cmake_folder = $(DESTDIR)$(libdir)/cmake/yoke

INSTALL_LOCAL += install-cmake
UNINSTALL_LOCAL += uninstall-cmake
PHONY += install-cmake uninstall-cmake
install-cmake:
	$(MKDIR_P) '$(cmake_folder)'
	for name in yokeConfig.cmake yokeConfigVersion.cmake; do \
	  sed 's|[@]libdir@|$(libdir)|; s|[@]includedir@|$(includedir)|; s|[@]version@|$(PACKAGE_VERSION)|' \
	    "$(srcdir)/bindings/cmake/$$name.in" >"$(cmake_folder)/$$name" && \
	  chmod 644 "$(cmake_folder)/$$name" || exit 1; \
	done
uninstall-cmake:
	rm -f '$(cmake_folder)/yokeConfig.cmake' '$(cmake_folder)/yokeConfigVersion.cmake'
