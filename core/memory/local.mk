libyoke_la_SOURCES += core/memory/image.c core/memory/image.h
libyoke_la_SOURCES += \
	core/memory/access.c core/memory/block.c core/memory/block.h core/memory/buffer.c \
	core/memory/buffer.h core/memory/coherence.c core/memory/coherence.h core/memory/evict.c \
	core/memory/global.c core/memory/hazard.c core/memory/hazard.h core/memory/heap.c \
	core/memory/heap.h core/memory/job.c core/memory/job.h core/memory/mapping.c \
	core/memory/master.c core/memory/place.c core/memory/place.h core/memory/readback.c \
	core/memory/readback.h core/memory/replica.c core/memory/residence.c core/memory/send.c \
	core/memory/send.h core/memory/share.c core/memory/storage.c core/memory/storage.h \
	core/memory/transfer.c core/memory/transfer.h
