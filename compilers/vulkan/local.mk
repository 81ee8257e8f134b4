EXTRA_DIST += compilers/vulkan/images.cl compilers/vulkan/library.cl
CLEANFILES += compilers/vulkan/library_source.c

# It needs libopencl_spirv and libspirv.
if BUILD_SPIRV
noinst_LTLIBRARIES += compilers/vulkan/libvulkan_compiler.la
compilers_vulkan_libvulkan_compiler_la_SOURCES = \
	compilers/vulkan/build.c compilers/vulkan/build.h compilers/vulkan/compile.c \
	compilers/vulkan/fold.c compilers/vulkan/operations.h compilers/vulkan/print.c \
	compilers/vulkan/printf.c compilers/vulkan/printf.h compilers/vulkan/shader.c \
	compilers/vulkan/shader.h compilers/vulkan/tools.c compilers/vulkan/translate.c \
	compilers/vulkan/translate.h compilers/vulkan/unit.c compilers/vulkan/unit.h \
	compilers/vulkan/vulkan.h compilers/vulkan/read/built_ins.c \
	compilers/vulkan/read/composites.c compilers/vulkan/read/conversions.c \
	compilers/vulkan/read/floats.c compilers/vulkan/read/functions.c \
	compilers/vulkan/read/ids.c compilers/vulkan/read/images.c \
	compilers/vulkan/read/instructions.c \
	compilers/vulkan/read/integers.c compilers/vulkan/read/library.c \
	compilers/vulkan/read/memory.c compilers/vulkan/read/printf.c \
	compilers/vulkan/read/reader.h \
	compilers/vulkan/read/types.c compilers/vulkan/read/variables.c \
	compilers/vulkan/read/work_items.c compilers/vulkan/passes/arrays.c \
	compilers/vulkan/passes/barriers.c compilers/vulkan/passes/emit.c \
	compilers/vulkan/passes/fences.c \
	compilers/vulkan/passes/flow.c compilers/vulkan/passes/flow.h compilers/vulkan/passes/forward.c \
	compilers/vulkan/passes/gathers.c \
	compilers/vulkan/passes/inputs.c compilers/vulkan/passes/loops.c \
	compilers/vulkan/passes/mask.c compilers/vulkan/passes/passes.h \
	compilers/vulkan/passes/promote.c compilers/vulkan/passes/simplify.c compilers/vulkan/passes/steps.c \
	compilers/vulkan/passes/structure.c compilers/vulkan/passes/swaps.c compilers/vulkan/passes/tables.c \
	compilers/vulkan/passes/writer.c compilers/vulkan/passes/writer.h
nodist_compilers_vulkan_libvulkan_compiler_la_SOURCES = compilers/vulkan/library_source.c
endif

compilers/vulkan/library_source.c: $(srcdir)/compilers/vulkan/library.cl $(shared_opencl_c) \
		$(srcdir)/compilers/vulkan/images.cl
	$(AM_V_GEN)name=vulkan_library_source from="compilers/vulkan/library.cl compilers/vulkan/images.cl"; \
	 $(embed_opencl_c)
