/* A program may have several sources, its variants, of which each device builds one. This file
 * checks that a kernel takes the same arguments in two variants, and matches up their parameters.
 */
#include "program.h"

#include "signature.h"
#include <stdio.h>
#include <string.h>

#define REASON_BYTES 512

typedef struct side {
    const yoke_param *params;
    size_t count;
} side;

/* Names may differ between variants, but two that have changed places are surely a mistake. */
static bool swapped(side ours, side theirs, size_t index) {
    const char *our_name = ours.params[index].name, *their_name = theirs.params[index].name;
    return strcmp(our_name, their_name) != 0 &&
           signature_find(theirs.params, theirs.count, our_name) < theirs.count &&
           signature_find(ours.params, ours.count, their_name) < ours.count;
}

/* `slots` may be NULL. */
static bool match(side ours, side theirs, bool by_name, uint16_t *slots,
                  char reason[REASON_BYTES]) {
    if (ours.count != theirs.count) {
        (void)snprintf(reason, REASON_BYTES, "one has %zu parameters and the other %zu", ours.count,
                       theirs.count);
        return false;
    }
    for (size_t i = 0; i < ours.count; i++) {
        const yoke_param *param = &ours.params[i];
        size_t slot = by_name ? signature_find(theirs.params, theirs.count, param->name) : i;
        if (slot == theirs.count) {
            (void)snprintf(reason, REASON_BYTES, "only one has a parameter '%.200s'", param->name);
            return false;
        }
        if (!by_name && swapped(ours, theirs, i)) {
            (void)snprintf(reason, REASON_BYTES,
                           "they list '%.200s' in different places; list the parameters alike, or "
                           "give their order by name when asking for the kernel",
                           param->name);
            return false;
        }
        if (!signature_params_agree(param, &theirs.params[slot])) {
            (void)snprintf(reason, REASON_BYTES,
                           "parameter '%.100s' is %.100s in one and %.100s in the other",
                           param->name, param->type_name, theirs.params[slot].type_name);
            return false;
        }
        if (slots)
            slots[i] = (uint16_t)slot;
    }
    return true;
}

static yoke_status disagree(side ours, const yoke_device *our_device, const module *other,
                            const yoke_plugin_kernel_info *info, const char *reason) {
    text both = {0};
    text_add(&both, "\n  on %s: ", our_device->label);
    signature_write(&both, info->name, ours.params, ours.count);
    text_add(&both, "\n  on %s, from %s: ", other->device->label, other->sources[0]->name);
    signature_write(&both, info->name, info->params, info->param_count);
    error_format("%s: the signatures of its variants disagree: %s%s", info->name, reason,
                 text_string(&both));
    text_free(&both);
    return YOKE_ERROR_BUILD;
}

yoke_status variants_match(const yoke_kernel *kernel, bool by_name, const module *other,
                           const yoke_plugin_kernel_info *info, uint16_t *slots) {
    side ours = {kernel->params, kernel->param_count}, theirs = {info->params, info->param_count};
    char reason[REASON_BYTES];
    if (match(ours, theirs, by_name, slots, reason))
        return YOKE_OK;
    return disagree(ours, kernel->home, other, info, reason);
}

yoke_status variants_check(const module *home, const module *other) {
    for (size_t i = 0; i < other->kernel_count; i++) {
        const yoke_plugin_kernel_info *info = &other->kernels[i];
        const yoke_plugin_kernel_info *twin = module_kernel(home, info->name);
        if (!twin || twin->problem || info->problem)
            continue;
        side ours = {twin->params, twin->param_count}, theirs = {info->params, info->param_count};
        char reason[REASON_BYTES];
        if (!match(ours, theirs, true, NULL, reason) && !match(ours, theirs, false, NULL, reason))
            return disagree(ours, home->device, other, info, reason);
    }
    return YOKE_OK;
}
