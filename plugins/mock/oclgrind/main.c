/* Takes requests from its standard input, builds each program once, and runs each launch in a
 * child process, whose log starts empty and whose crash harms nothing. */
#define CL_TARGET_OPENCL_VERSION 120
#include "helper.h"

#include <CL/cl.h>

#include "common/opencl_images.h"
#include "compilers/source_text.h"
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

/* Oclgrind stops reporting after some errors, and lists races last, so uses of unwritten values
 * could crowd them out. Each kind of check therefore has a run, and a context, of its own. */
enum { ACCESSES, UNWRITTEN_VALUES, CHECKS };
static const char *const switches[CHECKS] = {"OCLGRIND_DATA_RACES", "OCLGRIND_UNINITIALIZED"};

typedef struct program {
    struct program *next;
    text sources; /* as in a request */
    cl_program built[CHECKS];
} program;

typedef struct simulator {
    cl_device_id device;
    cl_context contexts[CHECKS];
    program *programs;
} simulator;

static bool read_request(const text *message, request *self) {
    blob_reader from = {message->data, message->size, false};
    self->program.left = blob_take_count(&from);
    self->program.at = blob_take(&from, self->program.left);
    self->kernel = blob_take_string(&from);
    self->has_local_memory = blob_take_number(&from);
    self->dims = (uint32_t)blob_take_number(&from);
    for (int axis = 0; axis < 3; axis++) {
        self->size[axis] = blob_take_number(&from);
        self->group[axis] = blob_take_number(&from);
        self->offset[axis] = blob_take_number(&from);
    }
    self->region_count = blob_take_count(&from);
    for (size_t i = 0; i < self->region_count && i < YOKE_MAX_PARAMS; i++) {
        self->regions[i].bytes = blob_take_count(&from);
        self->regions[i].is_writable = blob_take_number(&from);
        self->regions[i].data = blob_take(&from, self->regions[i].bytes);
    }
    self->arg_count = blob_take_count(&from);
    for (argument *each = self->args; each < self->args + self->arg_count && !from.failed; each++) {
        const void *given = blob_take(&from, sizeof each->given);
        if (given)
            memcpy(&each->given, given, sizeof each->given);
        each->name = blob_take_string(&from);
        if (each->given.kind == YOKE_PARAM_VALUE || each->given.kind == YOKE_PARAM_SAMPLER)
            each->value = blob_take(&from, each->given.length);
    }
    return !from.failed;
}

/* ---- Building ---- */

static cl_context context_for(simulator *self, int check) {
    if (!self->contexts[check]) {
        setenv(switches[check], "1", 1);
        self->contexts[check] = clCreateContext(NULL, 1, &self->device, NULL, NULL, NULL);
        unsetenv(switches[check]);
    }
    return self->contexts[check];
}

/* Oclgrind splits options at spaces, so macros go into the text. Unoptimised code keeps each access
 * on its line, but has no body for a function that is only `inline`. */
static void read_source(blob_reader *from, text *source, text *options) {
    const char *name = blob_take_string(from), *content = blob_take_string(from);
    text_put(options, "-cl-opt-disable -w");
    text_put(source, "#define inline\n");
    for (size_t count = blob_take_count(from); count > 0; count--) {
        const char *option = blob_take_string(from);
        put_macro_option(source, option);
        if (text_starts(option, "-I"))
            text_add(options, " -I/proc/self/fd/%d", open(option + 2, O_PATH | O_DIRECTORY));
        else if (text_starts(option, "-cl-std="))
            text_add(options, " %s", option);
    }
    const char *file = basename(name);
    text_add(source, "#line 1 \"%.*s\"\n%s", (int)strcspn(file, "\"\\\n"), file, content);
}

static void refuse_build(const simulator *self, cl_program failed, phrase *fault) {
    size_t size = 0;
    clGetProgramBuildInfo(failed, self->device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = calloc(size + 1, 1);
    if (log)
        clGetProgramBuildInfo(failed, self->device, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    phrase_add(fault, "mock.sanitize cannot check it, since Oclgrind does not build it: %s",
               log ? log : "");
    free(log);
}

static cl_program build(simulator *self, blob_reader from, int check, phrase *fault) {
    cl_context context = context_for(self, check);
    size_t count = blob_take_count(&from);
    cl_program *parts = calloc(count + 1, sizeof(cl_program)), whole = NULL;
    cl_int error = parts ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY;
    for (size_t i = 0; i < count && !error; i++) {
        text source = {0}, options = {0};
        read_source(&from, &source, &options);
        whole = parts[i] =
            clCreateProgramWithSource(context, 1, &(const char *){source.data}, NULL, NULL);
        error = count == 1
                    ? clBuildProgram(whole, 0, NULL, options.data, NULL, NULL)
                    : clCompileProgram(whole, 0, NULL, options.data, 0, NULL, NULL, NULL, NULL);
        text_free(&source);
        text_free(&options);
    }
    if (count > 1 && !error)
        whole = clLinkProgram(context, 0, NULL, "", (cl_uint)count, parts, NULL, NULL, &error);
    if (error)
        refuse_build(self, whole, fault);
    free(parts);
    closefrom(STDERR_FILENO + 1); /* the folders of -I */
    return error ? NULL : whole;
}

static cl_program find_or_build(simulator *self, blob_reader sources, int check, phrase *fault) {
    program *found = self->programs;
    while (found && (found->sources.size != sources.left ||
                     memcmp(found->sources.data, sources.at, sources.left) != 0))
        found = found->next;
    if (!found) {
        found = calloc(1, sizeof *found);
        if (!found)
            exit(EXIT_FAILURE);
        text_append(&found->sources, sources.at, sources.left);
        found->next = self->programs;
        self->programs = found;
    }
    if (!found->built[check])
        found->built[check] = build(self, sources, check, fault);
    return found->built[check];
}

/* ---- Running, in the child ---- */

/* Reports give addresses, and only a kernel can tell where a buffer is. */
static void find_addresses(cl_context context, cl_command_queue queue, request *launch,
                           cl_mem *buffers) {
    const char *source = "kernel void find(global ulong *out, global char *p) { *out = (ulong)p; }";
    cl_program finder = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    clBuildProgram(finder, 0, NULL, "", NULL, NULL);
    cl_kernel kernel = clCreateKernel(finder, "find", NULL);
    cl_mem out = clCreateBuffer(context, 0, sizeof(uint64_t), NULL, NULL);
    clSetKernelArg(kernel, 0, sizeof(cl_mem), &out);
    for (size_t i = 0; i < launch->arg_count; i++) {
        if (!buffers[i])
            continue;
        clSetKernelArg(kernel, 1, sizeof(cl_mem), &buffers[i]);
        clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){1}, NULL, 0, NULL, NULL);
        clEnqueueReadBuffer(queue, out, CL_TRUE, 0, sizeof(uint64_t), &launch->args[i].address, 0,
                            NULL, NULL);
    }
}

static cl_int set_image(cl_context context, cl_kernel kernel, cl_uint index,
                        const request *launch) {
    const request_arg *arg = &launch->args[index].given;
    const cl_image_format format = opencl_image_format(&arg->image);
    const cl_image_desc shape = opencl_image_shape(&arg->image);
    cl_int error = CL_SUCCESS;
    cl_mem image = clCreateImage(context, CL_MEM_COPY_HOST_PTR, &format, &shape,
                                 (char *)launch->regions[arg->region].data + arg->offset, &error);
    return error ? error : clSetKernelArg(kernel, index, sizeof(cl_mem), &image);
}

static cl_int set_sampler(cl_context context, cl_kernel kernel, cl_uint index, const void *value) {
    uint32_t flags;
    memcpy(&flags, value, sizeof flags);
    cl_int error = CL_SUCCESS;
    cl_sampler sampler = opencl_sampler_create(context, flags, &error);
    return error ? error : clSetKernelArg(kernel, index, sizeof(cl_sampler), &sampler);
}

static cl_int set_args(cl_context context, cl_kernel kernel, const request *launch,
                       cl_mem *buffers) {
    cl_mem regions[YOKE_MAX_PARAMS];
    cl_int error = CL_SUCCESS;
    for (size_t i = 0; i < launch->region_count && !error; i++)
        regions[i] = clCreateBuffer(
            context, CL_MEM_COPY_HOST_PTR | (launch->regions[i].is_writable ? 0 : CL_MEM_READ_ONLY),
            launch->regions[i].bytes, (void *)launch->regions[i].data, &error);
    for (cl_uint i = 0; i < launch->arg_count && !error; i++) {
        const request_arg *arg = &launch->args[i].given;
        if (arg->image.dims || arg->kind == YOKE_PARAM_SAMPLER) {
            error = arg->image.dims ? set_image(context, kernel, i, launch)
                                    : set_sampler(context, kernel, i, launch->args[i].value);
            continue;
        }
        if (arg->region < launch->region_count)
            buffers[i] =
                !arg->offset
                    ? regions[arg->region]
                    : clCreateSubBuffer(regions[arg->region], 0, CL_BUFFER_CREATE_TYPE_REGION,
                                        &(cl_buffer_region){arg->offset, arg->length}, &error);
        if (!error && arg->kind == YOKE_PARAM_BUFFER)
            error = clSetKernelArg(kernel, i, sizeof(cl_mem), &buffers[i]);
        else if (!error)
            error = clSetKernelArg(kernel, i, arg->length, launch->args[i].value);
    }
    return error;
}

/* Oclgrind's reports go to the standard error. */
static void run(simulator *self, cl_program built, int check, request *launch, phrase *fault) {
    cl_context context = self->contexts[check];
    cl_mem buffers[YOKE_MAX_PARAMS] = {0};
    int log_file = memfd_create("log", 0);
    dup2(log_file, STDERR_FILENO);
    cl_int error = CL_SUCCESS;
    cl_command_queue queue = clCreateCommandQueue(context, self->device, 0, NULL);
    cl_kernel kernel = clCreateKernel(built, launch->kernel, &error);
    if (!error)
        error = set_args(context, kernel, launch, buffers);
    if (!error)
        error = clEnqueueNDRangeKernel(queue, kernel, launch->dims, launch->offset, launch->size,
                                       launch->group[0] ? launch->group : NULL, 0, NULL, NULL);
    if (!error)
        error = clFinish(queue);
    text log = {0};
    lseek(log_file, 0, SEEK_SET);
    (void)text_read(&log, log_file, SIZE_MAX / 2);
    if (error) {
        phrase_add(fault, "mock.sanitize cannot check it, since Oclgrind gives error %d. %s", error,
                   text_string(&log));
    } else if (log.size) {
        find_addresses(context, queue, launch, buffers);
        report_explain(launch, log.data, fault);
    }
}

/* False if the child crashed. */
static bool run_apart(simulator *self, cl_program built, int check, request *launch,
                      bool on_one_thread, phrase *fault) {
    *fault = (phrase){0};
    pid_t child = fork();
    if (child == 0) {
        if (on_one_thread)
            setenv("OCLGRIND_NUM_THREADS", "1", 1);
        run(self, built, check, launch, fault);
        _exit(EXIT_SUCCESS);
    }
    int status = 0;
    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

/* A fault is looked for again on one thread, so that the message is the same every time. */
static void check_launch(simulator *self, request *launch, phrase *fault) {
    int checks = launch->has_local_memory ? CHECKS : UNWRITTEN_VALUES;
    for (int check = 0; check < checks && !fault->length; check++) {
        cl_program built = find_or_build(self, launch->program, check, fault);
        if (!built || (run_apart(self, built, check, launch, false, fault) && !fault->length))
            continue;
        /* The check of values crashes on some good kernels, and is then done without. */
        if (!run_apart(self, built, check, launch, true, fault) && check == ACCESSES)
            phrase_add(fault, "mock.sanitize cannot check it, since Oclgrind crashes on it");
    }
}

int main(void) {
    static request launch;
    simulator self = {0};
    cl_platform_id platform = NULL;
    /* The simulator must take whatever the real device took. */
    setenv("OCLGRIND_GLOBAL_MEM_SIZE", "68719476736", 1);
    setenv("OCLGRIND_CONSTANT_MEM_SIZE", "1073741824", 1);
    setenv("OCLGRIND_LOCAL_MEM_SIZE", "1073741824", 1);
    setenv("OCLGRIND_MAX_WGSIZE", "1048576", 1);
    setenv("OCLGRIND_MAX_ERRORS", "100", 1);
    unsetenv("OCLGRIND_LOG");
    phrase *fault =
        mmap(NULL, sizeof *fault, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (fault == MAP_FAILED || clGetPlatformIDs(1, &platform, NULL) ||
        clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &self.device, NULL))
        return EXIT_FAILURE;
    for (bool goes_on = true; goes_on;) {
        text message = {0}, answer = {0};
        launch = (request){0};
        *fault = (phrase){0};
        goes_on = message_receive(STDIN_FILENO, &message) && read_request(&message, &launch);
        if (goes_on) {
            check_launch(&self, &launch, fault);
            blob_put_string(&answer, fault->text);
            goes_on = message_send(STDIN_FILENO, &answer);
        }
        text_free(&message);
        text_free(&answer);
    }
    _exit(EXIT_SUCCESS); /* Oclgrind would complain of the objects that are left */
}
