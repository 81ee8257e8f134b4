/* yoke-run: runs one kernel on .npy files. */
#include "argument.h"
#include "picture.h"
#include "save.h"
#include "tune.h"

#include <getopt.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#define NAME "yoke-run"

static const char help[] =
    "Usage: " NAME " FILE... [KERNEL] --size X[,Y[,Z]] [OPTION]... [PARAMETER=VALUE]...\n"
    "Builds FILE and runs KERNEL once. KERNEL may be left out if FILE has just one.\n"
    "Several FILEs hold the same kernels in other languages; the first that fits is built.\n"
    "\n"
    "Each parameter is given by name:\n"
    "  x=data.npy           a buffer from a NumPy file, which is not changed\n"
    "  y=zeros:1000         a new buffer; also zeros:500x700 and zeros:1000:float32\n"
    "  in=photo.png         a picture, as uint8\n"
    "  how=sampler:linear   a sampler; also sampler:linear,repeat,normalized\n"
    "  bias=null            a null pointer\n"
    "  a=2.5  v=1,2,3,4     a number; a vector\n"
    "  p=record.npy         a struct passed by value\n"
    "  scratch=local:1024   local memory, in bytes\n"
    "\n"
    "Options:\n"
    "  --size X[,Y[,Z]]     the number of work-items, x first\n"
    "  --group X[,Y[,Z]]    the items in a group (default: yoke picks)\n"
    "  --offset X[,Y[,Z]]   the first item's global id (default: 0)\n"
    "  --shared-bytes N     CUDA's dynamic shared memory\n"
    "  --cluster X[,Y[,Z]]  the groups in each of CUDA's thread block clusters\n"
    "  --cooperative        run all groups at the same time\n"
    "  --save NAME=PATH     write a buffer to a .npy or .png file; may be repeated\n"
    "  --tune               first find the fastest group, and remember it\n"
    "  --try NAME=A,B,...   with --tune, also try these values of a macro; may be repeated\n"
    "  -D NAME[=VALUE]      define a macro\n"
    "  -I FOLDER            search FOLDER for #include\n"
    "  -h, --help           show this text\n"
    "  --version            show the version\n"
    "\n"
    "The first values of each written buffer that is not saved are printed.\n"
    "The device comes from yoke.conf(5), or from variables such as YOKE_BACKEND.\n"
    "\n"
    "Example: " NAME " saxpy.cl saxpy --size 1000 y=y.npy x=x.npy a=2 --save y=out.npy\n";

typedef struct output {
    char *word; /* NAME=PATH */
    argument *argument;
    save file;
} output;

typedef struct request {
    char **paths;
    size_t path_count;
    const char *kernel_name;
    text build_options;
    char **words; /* NAME=VALUE; ends with NULL */
    yoke_geometry geometry;
    size_t size_dims, group_dims, offset_dims;
    output *outputs;
    size_t output_count;
    bool tune;
    const char **tried_defines; /* ends with NULL */

    yoke_context *context;
    yoke_kernel *kernel;
    argument *arguments; /* one per parameter */
    size_t argument_count;
} request;

static bool parse_extent(const char *option, const char *word, uint64_t *extent, size_t most,
                         size_t *dims) {
    size_t lengths[3];
    const char *rest = lengths_parse(word, lengths, most, dims);
    if (!rest || *rest)
        return tool_fail("--%s: expected %s, found '%s'", option,
                         most > 1 ? "1 to 3 whole numbers, as in 700,500" : "a whole number", word);
    /* 1,000 and 0x100 are more likely one number each than two dimensions. */
    for (const char *comma = word; (comma = strstr(comma, ",0")); comma++)
        if (comma[2] >= '0' && comma[2] <= '9')
            return tool_fail("--%s: a comma separates dimensions; write '%s' without one", option,
                             word);
    if (text_starts(word, "0x"))
        return tool_fail("--%s: an x separates dimensions; write '%s' in decimal, or with a comma",
                         option, word);
    for (size_t i = 0; i < *dims; i++)
        extent[i] = lengths[i];
    return true;
}

static bool is_assignment(const char *word, const char *expected) {
    const char *equals = strchr(word, '=');
    return (equals && equals != word && equals[1]) ||
           tool_fail("expected %s, found '%s'", expected, word);
}

static bool parse_option(request *self, int option, char *value) {
    yoke_geometry *geometry = &self->geometry;
    size_t dims = 0;
    switch (option) {
    case 's':
        return parse_extent("size", value, geometry->size, 3, &self->size_dims);
    case 'g':
        return parse_extent("group", value, geometry->group, 3, &self->group_dims);
    case 'o':
        return parse_extent("offset", value, geometry->offset, 3, &self->offset_dims);
    case 'm':
        return parse_extent("shared-bytes", value, &geometry->shared_bytes, 1, &dims);
    case 'c':
        return parse_extent("cluster", value, geometry->cluster, 3, &dims);
    case 'C':
        geometry->flags |= YOKE_GEOMETRY_COOPERATIVE;
        return true;
    case 'w':
        self->outputs[self->output_count++].word = value;
        return is_assignment(value, "--save NAME=PATH");
    case 't':
        self->tune = true;
        return true;
    case 'y':
        self->tried_defines[words_count(self->tried_defines)] = value;
        return is_assignment(value, "--try NAME=A,B,...");
    case 'D':
    case 'I':
        tool_add_build_option(&self->build_options, (char)option, value);
        return true;
    default:
        return false;
    }
}

static bool parse_operands(request *self, char **words) {
    if (!*words)
        return tool_fail("expected a kernel's file");
    /* A kernel's name has no dot, unless among a template's arguments. */
    for (self->paths = words++; *words && !strpbrk(*words, "=<") && strchr(*words, '.');)
        words++;
    self->path_count = (size_t)(words - self->paths);
    if (*words && !strchr(*words, '='))
        self->kernel_name = *words++;
    for (self->words = words; *words; words++)
        if (!is_assignment(*words, "PARAMETER=VALUE"))
            return false;
    if (*self->tried_defines && !self->tune)
        return tool_fail("--try needs --tune");
    if (!self->size_dims)
        return tool_fail("--size is missing: give the number of work-items");
    if ((self->group_dims && self->group_dims != self->size_dims) ||
        (self->offset_dims && self->offset_dims != self->size_dims))
        return tool_fail("--group and --offset need as many numbers as --size, which has %zu",
                         self->size_dims);
    self->geometry.dims = (uint32_t)self->size_dims;
    return true;
}

static bool find_only_kernel(request *self, yoke_program *program) {
    const char *name = NULL;
    if (yoke_program_kernel_name(program, 0, &self->kernel_name) != YOKE_OK)
        return tool_fail("%s has no kernel", *self->paths);
    if (yoke_program_kernel_name(program, 1, &name) != YOKE_OK)
        return true;
    tool_complain("%s has several kernels; name one after the file:", *self->paths);
    for (size_t i = 0; yoke_program_kernel_name(program, i, &name) == YOKE_OK; i++)
        (void)fprintf(stderr, "  %s\n", name);
    return false;
}

static bool load_program(const request *self, yoke_program **program) {
    yoke_source *sources = tool_allocate(self->path_count * sizeof *sources);
    for (size_t i = 0; i < self->path_count; i++)
        sources[i] = (yoke_source){.struct_size = sizeof *sources, .path = self->paths[i]};
    yoke_program_params params = {.struct_size = sizeof params,
                                  .sources = sources,
                                  .source_count = self->path_count,
                                  .options = self->build_options.data};
    yoke_status status = yoke_program_create(self->context, &params, program);
    free(sources);
    return tool_check(status);
}

static bool load_kernel(request *self) {
    yoke_program *program = NULL;
    if (!tool_check(yoke_context_open(NULL, &self->context)) || !load_program(self, &program) ||
        (!self->kernel_name && !find_only_kernel(self, program)) ||
        !tool_check(yoke_program_kernel(program, self->kernel_name, &self->kernel)))
        return false;
    self->argument_count = yoke_kernel_param_count(self->kernel);
    self->arguments = tool_allocate(self->argument_count * sizeof *self->arguments);
    for (size_t i = 0; i < self->argument_count; i++) {
        self->arguments[i].param.struct_size = sizeof(yoke_param);
        if (!tool_check(yoke_kernel_param(self->kernel, i, &self->arguments[i].param)))
            return false;
    }
    return true;
}

/* The argument that NAME=... names, or NULL. */
static argument *find_argument(const request *self, const char *word) {
    size_t length = strcspn(word, "=");
    for (size_t i = 0; i < self->argument_count; i++) {
        const char *name = self->arguments[i].param.name;
        if (strlen(name) == length && strncmp(name, word, length) == 0)
            return &self->arguments[i];
    }
    tool_complain("there is no parameter '%.*s' in %s", (int)length, word,
                  yoke_kernel_signature(self->kernel));
    return NULL;
}

static bool bind_arguments(request *self) {
    for (char **word = self->words; *word; word++) {
        argument *named = find_argument(self, *word);
        if (!named)
            return false;
        if (named->text)
            return tool_fail("parameter '%s' is given twice", named->param.name);
        named->text = strchr(*word, '=') + 1;
    }
    for (size_t i = 0; i < self->argument_count; i++)
        if (!self->arguments[i].text)
            return tool_fail("%s=VALUE is missing for %s", self->arguments[i].param.name,
                             yoke_kernel_signature(self->kernel));
    for (size_t i = 0; i < self->argument_count; i++)
        if (!argument_make(&self->arguments[i], self->context))
            return false;
    return true;
}

static bool has_data(const argument *self) {
    return self->arg.kind == YOKE_ARG_BUFFER || self->arg.kind == YOKE_ARG_ARRAY;
}

/* Before the launch, so that no long run is lost to a mistyped path. */
static bool prepare_outputs(request *self) {
    for (output *each = self->outputs; each < self->outputs + self->output_count; each++) {
        each->argument = find_argument(self, each->word);
        if (!each->argument)
            return false;
        if (!has_data(each->argument))
            return tool_fail("--save %s: the parameter is no buffer", each->word);
        each->argument->saved = true;
        const char *path = strchr(each->word, '=') + 1;
        if ((picture_is_named(path) && !picture_check(path, &each->argument->array)) ||
            !save_prepare(&each->file, path))
            return false;
        for (const output *other = self->outputs; each->file.destination && other < each; other++)
            if (other->file.destination && !strcmp(other->file.destination, each->file.destination))
                return tool_fail("--save %s and %s name one file", other->word, each->word);
    }
    return true;
}

static bool launch(request *self) {
    yoke_arg args[YOKE_MAX_PARAMS];
    for (size_t i = 0; i < self->argument_count; i++)
        args[i] = self->arguments[i].arg;
    if (self->tune &&
        !tune(&self->kernel, self->tried_defines, &self->geometry, args, self->argument_count))
        return false;
    return tool_check(yoke_compute_begin(self->context, self->kernel_name)) &&
           tool_check(
               yoke_launch(self->kernel, NULL, &self->geometry, args, self->argument_count)) &&
           tool_check(yoke_compute_end(self->context));
}

/* Saves the buffer to `file`, or prints it if that is NULL. */
static bool deliver(const argument *source, save *file) {
    yoke_buffer *buffer = source->arg.kind == YOKE_ARG_BUFFER ? source->arg.value.buffer : NULL;
    void *data = source->array.data;
    if (buffer && !tool_check(yoke_buffer_map(buffer, 0, YOKE_ALL, YOKE_READ, &data)))
        return false;
    bool good = true;
    if (file)
        good = save_write(file, &source->array, data);
    else
        argument_print(source, data);
    return (!buffer || tool_check(yoke_buffer_unmap(buffer, data))) && good;
}

static bool deliver_results(request *self) {
    for (size_t i = 0; i < self->output_count; i++)
        if (!deliver(self->outputs[i].argument, &self->outputs[i].file))
            return false;
    for (size_t i = 0; i < self->output_count; i++)
        if (!save_commit(&self->outputs[i].file))
            return false;
    for (size_t i = 0; i < self->argument_count; i++) {
        const argument *each = &self->arguments[i];
        if (has_data(each) && each->param.access != YOKE_READ && !each->saved &&
            !deliver(each, NULL))
            return false;
    }
    return true;
}

static bool run(request *self) {
    bool good = load_kernel(self) && bind_arguments(self) && prepare_outputs(self) &&
                launch(self) && deliver_results(self);
    const char *warning = yoke_take_warning();
    if (warning)
        tool_complain("warning: %s", warning);
    yoke_status closed = yoke_context_close(self->context);
    for (size_t i = 0; i < self->argument_count; i++)
        npy_free(&self->arguments[i].array);
    free(self->arguments);
    return good && tool_check(closed);
}

static int parse_and_run(request *self, int argc, char **argv) {
    static const struct option options[] = {
        {"size", required_argument, NULL, 's'},    {"group", required_argument, NULL, 'g'},
        {"offset", required_argument, NULL, 'o'},  {"shared-bytes", required_argument, NULL, 'm'},
        {"cluster", required_argument, NULL, 'c'}, {"cooperative", no_argument, NULL, 'C'},
        {"tune", no_argument, NULL, 't'},          {"try", required_argument, NULL, 'y'},
        {"save", required_argument, NULL, 'w'},    {"help", no_argument, NULL, 'h'},
        {"version", no_argument, NULL, 'V'},       {0},
    };
    for (int option; (option = getopt_long(argc, argv, "hD:I:", options, NULL)) != -1;) {
        if (option == 'h')
            return tool_finish(fputs(help, stdout) >= 0);
        if (option == 'V')
            return tool_print_version(NAME);
        if (!parse_option(self, option, optarg))
            return tool_refer_to_help(NAME);
    }
    return parse_operands(self, argv + optind) ? tool_finish(run(self)) : tool_refer_to_help(NAME);
}

int main(int argc, char **argv) {
    /* Past a limit on file size, fail the write and clean up rather than die. */
    (void)signal(SIGXFSZ, SIG_IGN);
    request self = {.geometry.struct_size = sizeof self.geometry,
                    .outputs = tool_allocate((size_t)argc * sizeof(output)),
                    .tried_defines = tool_allocate((size_t)argc * sizeof(char *))};
    int status = parse_and_run(&self, argc, argv);
    for (size_t i = 0; i < self.output_count; i++)
        save_free(&self.outputs[i].file);
    free(self.outputs);
    free(self.tried_defines);
    text_free(&self.build_options);
    return status;
}
