libyoke_la_SOURCES += core/run/images.c core/run/images.h
libyoke_la_SOURCES += \
	core/run/arguments.c core/run/arguments.h core/run/block_copy.c core/run/blocks.c \
	core/run/bracket.c core/run/command.c core/run/command.h core/run/cooperation.c \
	core/run/cooperation.h core/run/copy.c core/run/copy.h core/run/fast_path.c \
	core/run/fast_path.h core/run/geometry.c core/run/geometry.h core/run/graph.c \
	core/run/launch.c \
	core/run/matmul.c core/run/matmul.h core/run/native.c core/run/native.h core/run/padding.c \
	core/run/padding.h core/run/plain_arrays.c core/run/struct_value.c core/run/struct_value.h \
	core/run/recording.c core/run/recording.h core/run/scalar.c core/run/scalar.h \
	core/run/stream.c core/run/tune.c core/run/tune.h core/run/tune_data.c \
	core/run/tune_data.h core/run/tune_groups.c core/run/tune_groups.h core/run/tune_search.c \
	core/run/tune_search.h
