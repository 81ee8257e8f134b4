/* Chooses a device by the settings `backend`, `device` and `require_fp64`. Starting a driver is
 * slow, so a backend is started only while one of its devices could still be the best. */
#ifndef CORE_SETUP_CHOICE_H
#define CORE_SETUP_CHOICE_H

#include "registry.h"

typedef struct device_request {
    const char *which; /* a value of the `device` key, in its standard spelling */
    /* The backend in which an index or a rank counts; NULL: the one that `auto` would choose. */
    backend *within;
    /* If there are any, the device must take one of them. */
    const yoke_plugin_source *const *sources;
    size_t source_count;
    bool untranslated;  /* and must do so without translation */
    bool any_precision; /* whatever require_fp64 says */
} device_request;

/* Adds to `reason` why that device. */
yoke_status choice_make(const registry *all, const device_request *request, yoke_device **device,
                        phrase *reason);
/* Refuses a `backend` setting that is misspelt, or that the `device` setting contradicts. */
yoke_status choice_check_settings(const registry *all);
/* Whether `which` names one device of one backend, so that no other may stand in for it. */
bool choice_is_exact(const char *which);

#endif
