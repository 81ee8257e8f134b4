#include "run/geometry.h"
#include "base/abi.h"
#include "program/tuned.h"
#include "run/cooperation.h"

#include <inttypes.h>
#include <string.h>

/* In more than one dimension, a group's rows are this long unless it has items to spare. */
#define ROW_ITEMS 32

static uint64_t least(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

static uint64_t most_along(const yoke_device_info *info, int dimension) {
    return info->max_group[dimension] ? info->max_group[dimension] : UINT64_MAX;
}

static uint64_t extent(uint64_t size, uint64_t most, bool divisor) {
    uint64_t items = least(size, most);
    while (divisor && size % items)
        items--;
    return items;
}

void geometry_pick_group(const kernel_target *target, const uint64_t size[3], uint64_t group[3]) {
    const yoke_device_info *info = &target->device->info;
    bool divisor = !(target->info.flags & (YOKE_KERNEL_WHOLE_GROUPS | YOKE_KERNEL_MASKS));
    uint64_t items = least(target->info.preferred_group_items, target->info.max_group_items);
    uint64_t row = extent(size[0], least(least(ROW_ITEMS, items), most_along(info, 0)), divisor);
    group[1] = extent(size[1], least(items / row, most_along(info, 1)), divisor);
    group[2] = extent(size[2], least(items / row / group[1], most_along(info, 2)), divisor);
    group[0] = extent(size[0], least(items / group[1] / group[2], most_along(info, 0)), divisor);
}

bool geometry_group_is_free(const kernel_target *target, const yoke_geometry *given) {
    return !target->info.required_group[0] && !given->flags && !given->cluster[0];
}

/* Fits the group that was tuned for a similar size to this one. False if there is none, or too
 * little of it is left. */
static bool take_tuned_group(const kernel_target *target, yoke_plugin_launch *launch) {
    const tuned_group *tuned = tuned_find(target->tuned, launch->dims, launch->size);
    if (!tuned || !tuned->group[0] || !tuned->group[1] || !tuned->group[2])
        return false;
    uint32_t flags = target->info.flags;
    uint64_t usual[3], kept = 1, wanted = 1;
    geometry_pick_group(target, launch->size, usual);
    for (int d = 0; d < 3; d++) {
        uint64_t size = launch->size[d], length = tuned->group[d];
        bool may_round = flags & YOKE_KERNEL_WHOLE_GROUPS
                             ? geometry_may_round(size, usual[d], length)
                             : flags & YOKE_KERNEL_MASKS;
        kept *= launch->group[d] = extent(size, length, !may_round);
        wanted *= least(size, length);
    }
    return 2 * kept > wanted && kept <= target->info.max_group_items;
}

static void choose_group(const kernel_target *target, const yoke_geometry *given,
                         yoke_plugin_launch *launch) {
    if (target->tuned->count && geometry_group_is_free(target, given) &&
        take_tuned_group(target, launch))
        return;
    if (target->info.flags & YOKE_KERNEL_PICKS_GROUP)
        memset(launch->group, 0, sizeof launch->group);
    else
        geometry_pick_group(target, launch->size, launch->group);
}

static yoke_status check_group(const kernel_target *target, const uint64_t group[3]) {
    const yoke_device *device = target->device;
    const uint64_t *required = target->info.required_group;
    if (!group[0] || !group[1] || !group[2])
        return error_set(YOKE_ERROR_ARGUMENT, "the group " TRIPLE " is empty", PARTS(group));
    if (required[0] && memcmp(group, required, sizeof target->info.required_group) != 0)
        return error_set(YOKE_ERROR_ARGUMENT,
                         "the group is " TRIPLE ", and the kernel requires " TRIPLE, PARTS(group),
                         PARTS(required));
    uint64_t items;
    if (__builtin_mul_overflow(group[0], group[1], &items) ||
        __builtin_mul_overflow(items, group[2], &items) || items > target->info.max_group_items)
        return error_set(YOKE_ERROR_ARGUMENT,
                         "the group " TRIPLE " has more than the %" PRIu64
                         " items that this kernel can have on %s",
                         PARTS(group), target->info.max_group_items, device->label);
    for (int d = 0; d < 3; d++)
        if (group[d] > most_along(&device->info, d))
            return error_set(YOKE_ERROR_ARGUMENT,
                             "the group is " TRIPLE ", and %s takes " TRIPLE " at most",
                             PARTS(group), device->label, PARTS(device->info.max_group));
    return YOKE_OK;
}

/* C turns a negative number into a huge one without a word. */
static yoke_status check_sign(const char *what, const uint64_t triple[3]) {
    if ((triple[0] | triple[1] | triple[2]) <= INT64_MAX)
        return YOKE_OK;
    return error_set(YOKE_ERROR_ARGUMENT,
                     "the %s %" PRId64 " x %" PRId64 " x %" PRId64 " is negative, or past 63 bits",
                     what, (int64_t)triple[0], (int64_t)triple[1], (int64_t)triple[2]);
}

static yoke_status too_large(const yoke_geometry *given) {
    return error_set(
        YOKE_ERROR_ARGUMENT, "the size " TRIPLE " takes the work-items' numbers past 64 bits",
        given->size[0], given->dims > 1 ? given->size[1] : 1, given->dims > 2 ? given->size[2] : 1);
}

/* Brings the size to work-items, in whole groups where the language or the caller asks for them. */
static yoke_status fit_size(const kernel_target *target, const yoke_geometry *given, bool stated,
                            yoke_plugin_launch *launch) {
    uint64_t items = 1, end;
    for (uint32_t d = 0; d < launch->dims; d++) {
        uint64_t *size = &launch->size[d], group = launch->group[d];
        bool overflows = false;
        if (given->flags & YOKE_GEOMETRY_GRID)
            overflows = __builtin_mul_overflow(*size, group, size);
        else if (target->info.flags & YOKE_KERNEL_WHOLE_GROUPS && group && *size % group)
            overflows = __builtin_add_overflow(*size, group - *size % group, size);
        else if (stated && *size % group)
            return error_set(YOKE_ERROR_ARGUMENT,
                             "the size " TRIPLE " is no multiple of the group " TRIPLE
                             ", as this language requires",
                             PARTS(launch->size), PARTS(launch->group));
        if (overflows || __builtin_add_overflow(*size, launch->offset[d], &end) ||
            __builtin_mul_overflow(items, *size, &items))
            return too_large(given);
    }
    return YOKE_OK;
}

static yoke_status check_extras(const kernel_target *target, const yoke_plugin_launch *launch,
                                uint64_t local_bytes) {
    const yoke_device *device = target->device;
    if ((launch->offset[0] | launch->offset[1] | launch->offset[2]) &&
        !(target->info.flags & YOKE_KERNEL_TAKES_OFFSET))
        return error_set(YOKE_ERROR_ARGUMENT, "in this language and on this backend it takes no "
                                              "global offset; pass one as an argument");
    if (launch->shared_bytes && !(target->info.flags & YOKE_KERNEL_TAKES_SHARED_BYTES))
        return error_set(YOKE_ERROR_ARGUMENT,
                         "its language has no dynamic shared memory; use a local parameter");
    uint64_t asked, total;
    if (__builtin_add_overflow(local_bytes, launch->shared_bytes, &asked) ||
        __builtin_add_overflow(asked, target->info.local_bytes, &total))
        asked = total = UINT64_MAX;
    if (asked && total > device->info.local_bytes)
        return error_set(YOKE_ERROR_ARGUMENT,
                         "it needs %" PRIu64
                         " bytes of local memory, and a group on %s has %" PRIu64,
                         total, device->label, device->info.local_bytes);
    return YOKE_OK;
}

static yoke_status resolve(const kernel_target *target, const yoke_geometry *given,
                           uint64_t local_bytes, yoke_plugin_launch *launch, bool *empty) {
    if (given->dims < 1 || given->dims > 3)
        return error_set(YOKE_ERROR_ARGUMENT,
                         "the size has %" PRIu32 " dimensions; expected 1, 2 or 3", given->dims);
    TRY(abi_check_flags(given->flags, YOKE_GEOMETRY_GRID | YOKE_GEOMETRY_COOPERATIVE));
    bool stated = false;
    *empty = false;
    launch->dims = given->dims;
    launch->shared_bytes = given->shared_bytes;
    for (uint32_t d = 0; d < 3; d++) {
        launch->size[d] = d < given->dims ? given->size[d] : 1;
        launch->group[d] = d < given->dims ? given->group[d] : 1;
        launch->offset[d] = d < given->dims ? given->offset[d] : 0;
        stated |= d < given->dims && given->group[d];
        *empty |= !launch->size[d];
    }
    TRY(check_sign("size", launch->size));
    TRY(check_sign("offset", launch->offset));
    const uint64_t *required = target->info.required_group;
    if (!stated && required[0]) {
        memcpy(launch->group, required, sizeof launch->group);
        launch->dims = required[2] > 1 ? 3 : required[1] > 1 && given->dims < 2 ? 2 : given->dims;
        stated = true;
    }
    if (stated)
        TRY(check_group(target, launch->group));
    else if (given->flags & YOKE_GEOMETRY_GRID)
        return error_set(YOKE_ERROR_ARGUMENT,
                         "a size in groups (a grid) needs a group (a block) too");
    TRY(check_extras(target, launch, local_bytes));
    if (*empty)
        return YOKE_OK;
    if (!stated)
        choose_group(target, given, launch);
    TRY(fit_size(target, given, stated, launch));
    return cooperation_resolve(target, given, local_bytes, launch);
}

/* Each item would then do the work of its whole column, and race with the others that do. */
static void warn_of_idle_dimension(const kernel_target *target, const yoke_geometry *given) {
    static const uint32_t ignores[] = {0, YOKE_KERNEL_IGNORES_Y, YOKE_KERNEL_IGNORES_Z};
    for (uint32_t d = given->dims; d-- > 1;)
        if (given->size[d] > 1 && target->info.flags & ignores[d])
            warning_format("%s: the size is %" PRIu64 " along dimension %" PRIu32
                           ", which the kernel never asks for, so %" PRIu64
                           " items do the same work; if it takes a flat array, give the number of "
                           "elements as the size",
                           target->info.name, given->size[d], d, given->size[d]);
}

yoke_status geometry_learn(kernel_target *target, const yoke_geometry *given,
                           uint64_t local_bytes) {
    known_geometry found = {*given,
                            local_bytes,
                            {.struct_size = sizeof found.launch,
                             .kernel = target->info.kernel,
                             .arg_count = (uint32_t)target->info.param_count},
                            false};
    TRY(resolve(target, given, local_bytes, &found.launch, &found.empty));
    warn_of_idle_dimension(target, given);
    target->geometry = found;
    return YOKE_OK;
}
