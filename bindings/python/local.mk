EXTRA_DIST += pyproject.toml setup.py MANIFEST.in bindings/python/ask.py $(python_files) \
	$(python_array_files) \
	examples/heat.py examples/dask_blocks.py \
	examples/conjugate_gradients.py examples/conjugate_gradients.cl examples/kmeans.py \
	examples/monte_carlo.py bindings/python/bin

python_files = \
	bindings/python/yoke/__init__.py bindings/python/yoke/__main__.py \
	bindings/python/yoke/_arguments.py bindings/python/yoke/_arrays.py \
	bindings/python/yoke/_base.py bindings/python/yoke/_buffer.py \
	bindings/python/yoke/_context.py bindings/python/yoke/_copies.py \
	bindings/python/yoke/_default.py bindings/python/yoke/_device.py \
	bindings/python/yoke/_dlpack.py bindings/python/yoke/_dtypes.py \
	bindings/python/yoke/_errors.py bindings/python/yoke/_indexing.py \
	bindings/python/yoke/_kernel.py bindings/python/yoke/_layouts.py \
	bindings/python/yoke/_markers.py bindings/python/yoke/_notebook.py \
	bindings/python/yoke/_process.py bindings/python/yoke/_producers.py \
	bindings/python/yoke/_profile.py bindings/python/yoke/_program.py \
	bindings/python/yoke/_progress.py bindings/python/yoke/_protocols.py \
	bindings/python/yoke/_queue.py bindings/python/yoke/_sampler.py \
	bindings/python/yoke/_values.py \
	bindings/python/yoke/_tune.py \
	bindings/python/yoke/_yoke.pyi bindings/python/yoke/py.typed

python_array_files = \
	bindings/python/yoke/array/__init__.py bindings/python/yoke/array/_array.py \
	bindings/python/yoke/array/_convert.py bindings/python/yoke/array/_creation.py \
	bindings/python/yoke/array/_custom.py bindings/python/yoke/array/_dtypes.py \
	bindings/python/yoke/array/_elementwise.py bindings/python/yoke/array/_info.py \
	bindings/python/yoke/array/_manipulation.py bindings/python/yoke/array/_maths.py \
	bindings/python/yoke/array/_numpy.py \
	bindings/python/yoke/array/_printing.py bindings/python/yoke/array/_products.py \
	bindings/python/yoke/array/_reductions.py bindings/python/yoke/array/_sorting.py \
	bindings/python/yoke/array/linalg.py bindings/python/yoke/array/random.py

if BUILD_PYTHON
pysitedir = $(exec_prefix)/$(PYTHON_SITE)
pypackagedir = $(pysitedir)/yoke
pypackage_DATA = $(python_files)
pyarraydir = $(pypackagedir)/array
pyarray_DATA = $(python_array_files)
pypackage_LTLIBRARIES = bindings/python/_yoke.la

bindings_python__yoke_la_CPPFLAGS = $(AM_CPPFLAGS) -isystem $(PYTHON_INCLUDE)
bindings_python__yoke_la_LDFLAGS = -module -avoid-version -shared -shrext $(PYTHON_EXTENSION)
bindings_python__yoke_la_LIBADD = libyoke.la
bindings_python__yoke_la_SOURCES = \
	bindings/python/src/argument.c bindings/python/src/array.c bindings/python/src/array.h \
	bindings/python/src/array_calls.c bindings/python/src/array_index.c \
	bindings/python/src/binding.h bindings/python/src/block.c bindings/python/src/buffer.c \
	bindings/python/src/call.c bindings/python/src/context.c bindings/python/src/device.c \
	bindings/python/src/dlpack.c bindings/python/src/handle.c bindings/python/src/keywords.c \
	bindings/python/src/keywords.h bindings/python/src/launch.c bindings/python/src/layout.c \
	bindings/python/src/module.c bindings/python/src/plain.c bindings/python/src/program.c \
	bindings/python/src/queue.c bindings/python/src/tensor.c bindings/python/src/tensor.h \
	bindings/python/src/tune.c \
	bindings/python/src/text.c

# libtool links the module again as it installs it, so `make -j install` must do libyoke first.
# Automake would take a rule with the target's own name for a replacement of its rule.
python_install = install-pypackageLTLIBRARIES
$(python_install): install-libLTLIBRARIES

# With PYTHONPATH=python, the package runs from the build tree.
ALL_LOCAL += python-package
PHONY += python-package
python-package: bindings/python/_yoke.la plugin-link
	@$(MKDIR_P) python/yoke/array
	@for file in $(python_files); do ln -sf "$(abs_top_srcdir)/$$file" python/yoke/; done
	@for file in $(python_array_files); do ln -sf "$(abs_top_srcdir)/$$file" python/yoke/array/; done
	@ln -sf ../../bindings/python/.libs/_yoke$(PYTHON_EXTENSION) python/yoke/

INSTALL_LOCAL += python-install-note
PHONY += python-install-note
python-install-note:
	@"$(PYTHON)" -c 'import sys; sys.exit(sys.argv[1] not in sys.path)' "$(pysitedir)" || \
		echo "To import yoke in Python: export PYTHONPATH=$(pysitedir)"

# An empty folder left behind would still import, as a namespace package.
UNINSTALL_LOCAL += python-uninstall
PHONY += python-uninstall
python-uninstall: uninstall-pyarrayDATA uninstall-pypackageDATA uninstall-pypackageLTLIBRARIES
	rm -rf "$(DESTDIR)$(pypackagedir)/__pycache__" "$(DESTDIR)$(pyarraydir)/__pycache__"
	-rmdir "$(DESTDIR)$(pyarraydir)" "$(DESTDIR)$(pypackagedir)"

CLEAN_LOCAL += python-clean
PHONY += python-clean
python-clean:
	rm -rf python
endif
