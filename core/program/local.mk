libyoke_la_SOURCES += \
	core/program/attribute.c \
	core/program/build.c core/program/build.h \
	core/program/digest.c core/program/digest.h \
	core/program/disk.c core/program/disk.h \
	core/program/entry.c core/program/entry.h \
	core/program/fields.c core/program/fields.h \
	core/program/kernel.c core/program/kernel.h \
	core/program/lookalikes.c core/program/lookalikes.h \
	core/program/module.c core/program/module.h \
	core/program/options.c core/program/options.h \
	core/program/program.c core/program/program.h \
	core/program/recipe.c core/program/recipe.h \
	core/program/show.c core/program/show.h \
	core/program/signature.c core/program/signature.h \
	core/program/signature_parse.c \
	core/program/source.c core/program/source.h \
	core/program/tuned.c core/program/tuned.h \
	core/program/variants.c
