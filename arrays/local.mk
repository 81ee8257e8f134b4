libyoke_la_SOURCES += \
	arrays/arrays.h arrays/assign.c arrays/bounds.c arrays/cache.c arrays/call.c arrays/call.h \
	arrays/cell.c arrays/cell.h arrays/count.c arrays/create.c arrays/data.c arrays/element.c \
	arrays/element.h arrays/elementwise.c arrays/evaluate.c arrays/hooks.c arrays/index.c \
	arrays/inputs.c arrays/join.c arrays/launch.c arrays/library.c \
	arrays/map.c arrays/matmul.c \
	arrays/operation.c arrays/operation.h arrays/plan.c arrays/plan.h arrays/random.c \
	arrays/reduce.c arrays/reductions.c arrays/scan.c arrays/sets.c arrays/shape.c arrays/sort.c \
	arrays/source.c arrays/target.c arrays/task.c arrays/task.h arrays/title.c arrays/user.c \
	arrays/view.c

array_kernels = \
	arrays/kernels/chain.cl \
	arrays/kernels/complex.cl arrays/kernels/count.cl arrays/kernels/dialect.cl \
	arrays/kernels/expression.cl arrays/kernels/group.cl arrays/kernels/integer.cl \
	arrays/kernels/map.cl arrays/kernels/matmul.cl arrays/kernels/random.cl \
	arrays/kernels/real.cl arrays/kernels/reduce.cl arrays/kernels/scan.cl \
	arrays/kernels/search.cl arrays/kernels/segments.cl arrays/kernels/sort.cl \
	arrays/kernels/user.cl
EXTRA_DIST += $(array_kernels)
nodist_libyoke_la_SOURCES += arrays/kernel_texts.c
CLEANFILES += arrays/kernel_texts.c

# kernels/NAME.cl becomes the string kernel_NAME.
arrays/kernel_texts.c: $(array_kernels)
	$(AM_V_GEN)$(MKDIR_P) arrays && for file in $(array_kernels); do \
	  echo "const char kernel_$$(basename $$file .cl)[] = {"; \
	  od -An -v -tu1 $(srcdir)/$$file | sed 's/[0-9][0-9]*/&,/g'; \
	  echo '0};'; done >$@.tmp && mv $@.tmp $@
