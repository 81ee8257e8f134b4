libyoke_la_SOURCES += \
	core/queue/all_queues.c core/queue/batch.c core/queue/batch.h core/queue/blocking.c \
	core/queue/blocking.h core/queue/callback.c core/queue/cycle.c core/queue/device.c \
	core/queue/device.h core/queue/event.c core/queue/failure.c core/queue/fence.c \
	core/queue/fence.h core/queue/follow.c core/queue/queue.c core/queue/queue.h \
	core/queue/relay.c core/queue/relay.h core/queue/staging_pool.c core/queue/staging_pool.h \
	core/queue/timing.c core/queue/timing.h
