/* check_difference difference.cu: exits with 0 if the kernel is right; see docs/testing.md. */
#include <stdio.h>
#include <yoke/launch.h>

enum { N = 1000 };

int main(int argc, char **argv) {
    static float x[N], y[N];
    for (int i = 0; i < N; i++)
        x[i] = (float)(i * i);

    yoke_context *ctx = NULL;
    yoke_program *program;
    yoke_kernel *kernel;
    if (argc != 2 || yoke_context_open(NULL, &ctx) ||
        yoke_program_load(ctx, argv[1], NULL, &program) ||
        yoke_program_kernel(program, "difference", &kernel) ||
        YOKE_LAUNCH(kernel, YOKE_SIZE(N), YOKE_ARRAY(y, N, YOKE_F32), YOKE_ARRAY(x, N, YOKE_F32),
                    N)) {
        (void)fprintf(stderr, "%s\n", argc == 2 ? yoke_last_error() : "name the kernel's file");
        return 1;
    }
    int wrong = 0;
    for (int i = 0; i < N - 1; i++)
        wrong += y[i] != (float)(2 * i + 1);
    printf("%d wrong\n", wrong);
    return yoke_context_close(ctx) || wrong;
}
