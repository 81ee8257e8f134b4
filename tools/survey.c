#include "survey.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void add_text(cJSON *object, const char *name, const char *string) {
    cJSON_AddItemToObject(object, name, string ? cJSON_CreateString(string) : cJSON_CreateNull());
}

static void add_count(cJSON *object, const char *name, uint64_t count) {
    cJSON_AddNumberToObject(object, name, (double)count);
}

static void add_words(cJSON *object, const char *name, const char *const *words) {
    cJSON *list = cJSON_AddArrayToObject(object, name);
    for (; *words; words++)
        cJSON_AddItemToArray(list, cJSON_CreateString(*words));
}

static cJSON *append_object(cJSON *list) {
    cJSON *object = cJSON_CreateObject();
    cJSON_AddItemToArray(list, object);
    return object;
}

/* Turns profiling off, so that yoke-info does not replace the user's profile_file. */
static yoke_status open_quietly(uint32_t flags, yoke_context **context) {
    const char *const keys[] = {"profile", "profile_file", "show_kernel_model"};
    const char *const values[] = {"off", "", "off"};
    return yoke_context_open_with(keys, values, COUNT_OF(keys), flags, context);
}

static bool ended_well(yoke_status status) {
    return status == YOKE_ERROR_NOT_FOUND || tool_check(status);
}

static bool describe_device(cJSON *object, yoke_device *device) {
    static const char *const kinds[] = {
        [YOKE_DEVICE_OTHER] = "other", [YOKE_DEVICE_CPU] = "cpu", [YOKE_DEVICE_GPU] = "gpu"};
    yoke_device_info info = {.struct_size = sizeof info};
    if (!tool_check(yoke_device_describe(device, &info)))
        return false;
    char *id = tool_format("%s:%u", info.backend, (unsigned)info.index);
    add_text(object, "id", id);
    free(id);
    add_text(object, "name", info.name);
    add_text(object, "vendor", info.vendor);
    add_text(object, "driver", info.driver);
    add_text(object, "kind", kinds[(size_t)info.kind <= YOKE_DEVICE_GPU ? info.kind : 0]);
    add_words(object, "languages", info.languages);
    cJSON_AddBoolToObject(object, "fp64", (info.flags & YOKE_DEVICE_FP64) != 0);
    cJSON_AddBoolToObject(object, "shares_host_memory",
                          (info.flags & YOKE_DEVICE_SHARES_HOST_MEMORY) != 0);
    add_count(object, "compute_units", info.compute_units);
    add_count(object, "memory_bytes", info.memory_bytes);
    add_count(object, "max_allocation_bytes", info.max_allocation_bytes);
    add_count(object, "local_bytes", info.local_bytes);
    add_count(object, "max_group_items", info.max_group_items);
    cJSON *group = cJSON_AddArrayToObject(object, "max_group");
    for (size_t i = 0; i < 3; i++)
        cJSON_AddItemToArray(group, cJSON_CreateNumber((double)info.max_group[i]));
    add_count(object, "offset_alignment", info.offset_alignment);
    return true;
}

static bool describe_backend(cJSON *object, yoke_context *context, const yoke_backend_info *info) {
    add_text(object, "name", info->name);
    add_text(object, "path", info->path);
    add_text(object, "description", info->description);
    add_text(object, "problem", info->problem);
    add_text(object, "advice", info->advice);
    cJSON_AddNumberToObject(object, "priority", info->priority);
    cJSON_AddBoolToObject(object, "explicit_only", info->explicit_only != 0);
    add_words(object, "languages", info->languages);
    cJSON *devices = cJSON_AddArrayToObject(object, "devices");
    bool good = true;
    for (unsigned i = 0; good && i < info->device_count; i++) {
        char *id = tool_format("%s:%u", info->name, i);
        yoke_device *device = NULL;
        good = tool_check(yoke_context_device(context, id, &device)) &&
               describe_device(append_object(devices), device);
        free(id);
    }
    return good;
}

static bool describe_choice(cJSON *report) {
    yoke_context *context = NULL;
    yoke_device *device = NULL;
    bool found = open_quietly(0, &context) == YOKE_OK &&
                 yoke_context_device(context, NULL, &device) == YOKE_OK;
    add_text(report, "problem", found ? NULL : yoke_last_error());
    bool good = found ? describe_device(cJSON_AddObjectToObject(report, "chosen"), device)
                      : cJSON_AddNullToObject(report, "chosen") != NULL;
    return tool_check(yoke_context_close(context)) && good;
}

bool survey_backends(cJSON *report) {
    yoke_context *context = NULL;
    if (!tool_check(open_quietly(YOKE_OPEN_NO_DEVICE, &context)))
        return false;
    cJSON *backends = cJSON_AddArrayToObject(report, "backends");
    yoke_backend_info info = {.struct_size = sizeof info};
    yoke_status status = YOKE_OK;
    bool good = true;
    for (size_t i = 0; good && (status = yoke_context_backend(context, i, &info)) == YOKE_OK; i++)
        good = describe_backend(append_object(backends), context, &info);
    good = good && ended_well(status) && describe_choice(report);
    return tool_check(yoke_context_close(context)) && good;
}

/* A YOKE_ variable that no setting comes from is misspelt, or is for a missing plugin. */
static void add_unused_variables(cJSON *report, const cJSON *settings) {
    cJSON *unused = cJSON_AddArrayToObject(report, "unused_variables");
    for (char **each = environ; *each; each++) {
        char name[128];
        char value = 0;
        if (sscanf(*each, "%127[A-Za-z0-9_]=%c", name, &value) != 2 || !text_starts(name, "YOKE_"))
            continue;
        bool used = strcmp(name, "YOKE_CONFIG") == 0;
        const cJSON *setting = NULL;
        cJSON_ArrayForEach(setting, settings) {
            used |= strcmp(cJSON_GetStringValue(cJSON_GetObjectItem(setting, "origin")), name) == 0;
        }
        if (!used)
            cJSON_AddItemToArray(unused, cJSON_CreateString(name));
    }
}

static void add_ignored_settings(cJSON *report, yoke_context *context) {
    cJSON *ignored = cJSON_AddArrayToObject(report, "ignored_settings");
    yoke_setting setting = {.struct_size = sizeof setting};
    for (size_t i = 0; yoke_context_ignored_setting(context, i, &setting) == YOKE_OK; i++) {
        cJSON *object = append_object(ignored);
        add_text(object, "section", setting.section);
        add_text(object, "key", setting.key);
        add_text(object, "origin", setting.origin);
        add_text(object, "similar_section", *setting.help ? setting.help : NULL);
    }
}

bool survey_settings(cJSON *report) {
    yoke_context *context = NULL;
    if (!tool_check(yoke_context_open_with(NULL, NULL, 0, YOKE_OPEN_NO_DEVICE, &context)))
        return false;
    cJSON *settings = cJSON_AddArrayToObject(report, "settings");
    yoke_setting setting = {.struct_size = sizeof setting};
    yoke_status status = yoke_context_set_mode(context, 0);
    for (size_t i = 0; !status && !(status = yoke_context_setting(context, i, &setting)); i++) {
        cJSON *object = append_object(settings);
        add_text(object, "section", setting.section);
        add_text(object, "key", setting.key);
        add_text(object, "value", setting.value);
        add_text(object, "origin", setting.origin);
        add_text(object, "help", setting.help);
    }
    add_unused_variables(report, settings);
    bool good = ended_well(status);
    add_ignored_settings(report, context);
    return tool_check(yoke_context_close(context)) && good;
}

/* Of a struct, or of an array of them. */
static void add_fields(cJSON *object, const yoke_layout *layout) {
    cJSON *fields = cJSON_AddArrayToObject(object, "fields");
    for (size_t i = 0; layout && i < layout->field_count; i++) {
        const yoke_layout *field = yoke_layout_field(layout, i);
        cJSON *item = append_object(fields);
        add_text(item, "name", field->name);
        add_text(item, "element", yoke_type_name(field->type));
        add_count(item, "offset", field->offset);
        add_count(item, "size", field->size);
        cJSON *shape = cJSON_AddArrayToObject(item, "shape");
        for (size_t axis = 0; axis < field->axes; axis++)
            cJSON_AddItemToArray(shape, cJSON_CreateNumber((double)field->shape[axis]));
        add_fields(item, field);
    }
}

static void describe_param(cJSON *object, const yoke_param *param) {
    static const char *const kinds[] = {
        [YOKE_PARAM_BUFFER] = "buffer", [YOKE_PARAM_VALUE] = "value",
        [YOKE_PARAM_LOCAL] = "local",   [YOKE_PARAM_WORD] = "buffer or value",
        [YOKE_PARAM_IMAGE] = "image",   [YOKE_PARAM_SAMPLER] = "sampler"};
    add_text(object, "name", param->name);
    add_text(object, "type", param->type_name);
    add_text(object, "kind", kinds[param->kind]);
    const char *access = param->access == YOKE_READ ? "read" : "read-write";
    add_text(object, "access",
             param->kind == YOKE_PARAM_BUFFER || param->kind == YOKE_PARAM_IMAGE ? access : NULL);
    add_text(object, "element", param->type ? yoke_type_name(param->type) : NULL);
    add_count(object, "width", param->width);
    add_count(object, "size", param->size);
    add_fields(object, param->layout);
}

static bool describe_kernel(cJSON *object, yoke_program *program, const char *name) {
    yoke_kernel *kernel = NULL;
    add_text(object, "name", name);
    yoke_status status = yoke_program_kernel(program, name, &kernel);
    add_text(object, "problem", status == YOKE_OK ? NULL : yoke_last_error());
    add_text(object, "signature", status == YOKE_OK ? yoke_kernel_signature(kernel) : name);
    cJSON *params = cJSON_AddArrayToObject(object, "params");
    cJSON *attributes = cJSON_AddObjectToObject(object, "attributes");
    if (status != YOKE_OK)
        return true;
    for (size_t i = 0; i < yoke_kernel_param_count(kernel); i++) {
        yoke_param param = {.struct_size = sizeof param};
        if (!tool_check(yoke_kernel_param(kernel, i, &param)))
            return false;
        describe_param(append_object(params), &param);
    }
    const char *attribute = NULL;
    for (size_t i = 0; yoke_kernel_attribute_name(kernel, NULL, i, &attribute) == YOKE_OK; i++) {
        int64_t value = 0;
        if (yoke_kernel_attribute(kernel, NULL, attribute, &value) == YOKE_OK)
            cJSON_AddNumberToObject(attributes, attribute, (double)value);
    }
    return true;
}

bool survey_kernels(cJSON *report, const char *path, const char *build_options) {
    yoke_context *context = NULL;
    yoke_program *program = NULL;
    yoke_device *device = NULL;
    bool good = tool_check(open_quietly(0, &context)) &&
                tool_check(yoke_program_load(context, path, build_options, &program)) &&
                tool_check(yoke_program_device(program, &device)) &&
                describe_device(cJSON_AddObjectToObject(report, "device"), device);
    cJSON *kernels = cJSON_AddArrayToObject(report, "kernels");
    const char *name = NULL;
    yoke_status status = YOKE_OK;
    for (size_t i = 0; good && !(status = yoke_program_kernel_name(program, i, &name)); i++)
        good = describe_kernel(append_object(kernels), program, name);
    good = good && ended_well(status);
    return tool_check(yoke_context_close(context)) && good;
}
