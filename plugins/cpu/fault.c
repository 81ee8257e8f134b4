#include "launch.h"

thread_text thread_name_in(const launch *run, uint64_t block_number, unsigned thread) {
    thread_text name = {"thread ("};
    for (uint32_t axis = 0; axis < run->dims; axis++) {
        uint64_t position =
            block_number % run->grid[axis] * run->block[axis] + thread % run->block[axis];
        size_t used = strlen(name.text);
        (void)snprintf(name.text + used, sizeof name.text - used, "%" PRIu64 "%s", position,
                       axis + 1 < run->dims ? ", " : ")");
        block_number /= run->grid[axis];
        thread /= run->block[axis];
    }
    return name;
}

thread_text thread_name(const worker *self, unsigned thread) {
    return thread_name_in(self->launch, self->module.block_number, thread);
}

void fault_report(worker *self, fault_site site, fault_site other, const char *format, ...) {
    fault *first = &self->launch->fault;
    pthread_mutex_lock(&self->device->lock);
    if (self->module.block_number < self->launch->failed_block) {
        *first = (fault){site, other, ""};
        va_list values;
        va_start(values, format);
        (void)vsnprintf(first->message, sizeof first->message, format, values);
        va_end(values);
        self->launch->failed_block = self->module.block_number;
    }
    pthread_mutex_unlock(&self->device->lock);
}

/* Adds the site's file and line between `before` and `after`, or nothing if they are not known. */
static void add_site(phrase *to, const launch *run, const char *before, fault_site site,
                     const char *after) {
    const yoke_plugin_program *program = run->kernel->program;
    phrase place = {0};
    if (site.place)
        phrase_add(&place, "%s", basename(site.place));
    else if (site.code)
        host_find_line(run->device->host, &program->bytes,
                       (uintptr_t)site.code - (uintptr_t)program->base, &place);
    if (place.length)
        phrase_add(to, "%s%s%s", before, place.text, after);
}

void fault_explain(launch *run) {
    const char *message = run->fault.message, *mark = strchrnul(message, *AT_OTHER);
    phrase whole = {0};
    phrase_add(&whole, "%s: ", run->kernel->info->name);
    add_site(&whole, run, "", run->fault.site, ": ");
    phrase_add(&whole, "%.*s", SPAN(span_between(message, mark)));
    if (*mark) {
        add_site(&whole, run, ", at ", run->fault.other, "");
        phrase_add(&whole, "%s", mark + 1);
    }
    run->outcome.status = YOKE_ERROR_DEVICE;
    (void)snprintf(run->outcome.message, sizeof run->outcome.message, "%.*s",
                   (int)sizeof run->outcome.message - 1, whole.text);
}
