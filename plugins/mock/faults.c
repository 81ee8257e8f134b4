/* Injects the failures that the `fail` key asks for, and counts violations: calls by the core that
 * break the rules of plugin.h. */
#include "mock.h"
#include <ctype.h>
#include <errno.h>
#include <strings.h>

static const char *const kind_names[FAULT_KINDS] = {
    [FAULT_CALL] = "call",         [FAULT_ALLOC] = "alloc",   [FAULT_UPLOAD] = "upload",
    [FAULT_DOWNLOAD] = "download", [FAULT_LAUNCH] = "launch", [FAULT_COMPILE] = "compile",
    [FAULT_LOST] = "lost",         [FAULT_LATE] = "late"};

static _Atomic int64_t process_violations;

/* Reads one KIND:N, and returns what follows it, or NULL. */
static const char *parse_fault(const char *list, fault_kind *kind, uint64_t *nth) {
    size_t length = strcspn(list, ": \t");
    for (*kind = 0; *kind < FAULT_KINDS; ++*kind)
        if (strlen(kind_names[*kind]) == length && !strncasecmp(list, kind_names[*kind], length))
            break;
    list += length + strspn(list + length, " \t");
    if (*kind == FAULT_KINDS || *list++ != ':')
        return NULL;
    list += strspn(list, " \t");
    if (!isdigit((unsigned char)*list))
        return NULL;
    char *end = NULL;
    errno = 0;
    *nth = strtoull(list, &end, 10);
    return errno || *nth == 0 || !strchr(", \t", *end) ? NULL : end;
}

const char *faults_parse(const char *list, fault_plan *plan) {
    plan->count = 0;
    if (!strcasecmp(list, "off"))
        return NULL;
    while (*(list += strspn(list, ", \t"))) {
        if (plan->count == MAX_FAULTS)
            return "a list of at most 64 faults";
        list = parse_fault(list, &plan->faults[plan->count].kind, &plan->faults[plan->count].nth);
        if (!list)
            return "off, or a list of KIND:N such as alloc:3, where N counts from 1 and KIND is "
                   "alloc, upload, download, launch, compile, lost, late or call";
        plan->count++;
    }
    return NULL;
}

bool faults_planned(const fault_plan *plan, fault_kind kind) {
    for (size_t i = 0; i < plan->count; i++)
        if (plan->faults[i].kind == kind)
            return true;
    return false;
}

bool faults_due(yoke_plugin_backend *backend, fault_kind kind) {
    uint64_t nth = ++backend->seen[kind];
    for (size_t i = 0; i < backend->plan.count; i++)
        if (backend->plan.faults[i].kind == kind && backend->plan.faults[i].nth == nth) {
            backend->injected++;
            return true;
        }
    return false;
}

static yoke_status report_loss(yoke_plugin_device *device) {
    schedule_lose(device);
    return FAIL(device, YOKE_ERROR_DEVICE_LOST, "%s is lost, as mock.fail asks",
                device->info->name);
}

static yoke_status report_injected(yoke_plugin_device *device, fault_kind kind,
                                   const char *operation) {
    yoke_status status = kind == FAULT_ALLOC     ? YOKE_ERROR_DEVICE_MEMORY
                         : kind == FAULT_COMPILE ? YOKE_ERROR_BUILD
                                                 : YOKE_ERROR_DEVICE;
    return FAIL(device, status, "mock: injected failure of %s, as mock.fail asks", operation);
}

yoke_status faults_enter(yoke_plugin_device *device, fault_kind kind, const char *operation) {
    if (device->lost)
        return report_loss(device);
    bool due = faults_due(device->backend, FAULT_CALL);
    if (kind != FAULT_CALL && faults_due(device->backend, kind))
        due = true;
    return due ? report_injected(device, kind, operation) : YOKE_OK;
}

yoke_status faults_launch(yoke_plugin_device *device, command *launch) {
    bool lost = faults_due(device->backend, FAULT_LOST);
    bool refused = faults_due(device->backend, FAULT_LAUNCH);
    launch->fails_late = faults_due(device->backend, FAULT_LATE);
    if (lost)
        return report_loss(device);
    return refused ? report_injected(device, FAULT_LAUNCH, "launch") : YOKE_OK;
}

yoke_status violation(yoke_plugin_device *device, const char *format, ...) {
    char breach[400];
    va_list values;
    va_start(values, format);
    (void)vsnprintf(breach, sizeof breach, format, values);
    va_end(values);
    device->counts[COUNT_VIOLATIONS]++;
    process_violations++;
    return FAIL(device, YOKE_ERROR_DEVICE, "mock: violation of the plugin interface: %s", breach);
}

int64_t violations_in_process(void) {
    return process_violations;
}

void outcome_set(outcome *self, yoke_status status, const char *format, ...) {
    if (self->status != YOKE_OK)
        return;
    self->status = status;
    va_list values;
    va_start(values, format);
    (void)vsnprintf(self->message, sizeof self->message, format, values);
    va_end(values);
}
