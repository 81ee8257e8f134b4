/* A user's program, built with pkg-config against an install. */
#include <stdio.h>
#include <yoke/yoke.h>

int main(void) {
    const char *source = "kernel void twice(global int *y) { y[get_global_id(0)] *= 2; }";
    int y[] = {1, 2, 21};
    yoke_context *ctx;
    yoke_program *program;
    yoke_kernel *twice;
    if (yoke_context_open(NULL, &ctx) ||
        yoke_program_from_source(ctx, source, NULL, NULL, &program) ||
        yoke_program_kernel(program, "twice", &twice) ||
        YOKE_LAUNCH(twice, YOKE_SIZE(3), YOKE_ARRAY(y, 3, YOKE_I32)) || yoke_context_close(ctx)) {
        fprintf(stderr, "%s\n", yoke_last_error());
        return 1;
    }
    printf("%d %d %d\n", y[0], y[1], y[2]);
    return 0;
}
