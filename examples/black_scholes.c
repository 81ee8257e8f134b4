/* Option prices: an array of structs, streamed through a device with too little memory for it. */
#include "example.h"

typedef struct option {
    float spot, strike, years;
} option;

enum { OPTIONS = 1000000 };
static const double RATE = 0.02, VOLATILITY = 0.3;

static double exact_price(option o) {
    double spread = VOLATILITY * sqrt((double)o.years);
    double d1 = (log((double)o.spot / o.strike) + RATE * o.years) / spread + spread / 2;
    return (o.spot * erfc(-d1 / sqrt(2)) -
            o.strike * exp(-RATE * o.years) * erfc((spread - d1) / sqrt(2))) /
           2;
}

int main(void) {
    static option options[OPTIONS];
    static float calls[OPTIONS];
    for (int i = 0; i < OPTIONS; i++)
        options[i] = (option){(float)(50 + i % 101), (float)(60 + i % 83), (float)(1 + i % 40) / 8};

    yoke_context *ctx;
    check(yoke_context_open("memory_limit=8M", &ctx));
    yoke_kernel *price = load_kernel(ctx, KERNELS "/black_scholes.cl", "price");
    yoke_stream_params stream = {.struct_size = sizeof stream, .items = OPTIONS};
    yoke_arg args[] = {YOKE_OUT(YOKE_ARRAY(calls, OPTIONS, YOKE_F32)),
                       YOKE_ARRAY(options, OPTIONS, YOKE_STRUCT(sizeof(option))), YOKE_ARG(RATE),
                       YOKE_ARG(VOLATILITY)};
    check(yoke_stream(price, &stream, args, 4));
    printf("chunks:  %d\n", (int)stats_of(ctx).launches);
    check(yoke_context_close(ctx));

    double worst = 0;
    for (int i = 0; i < OPTIONS; i++)
        worst = worse(worst, calls[i] - exact_price(options[i]));
    return verdict("largest error in a price", worst, 1e-3);
}
