typedef struct {
    float spot, strike, years;
} option;

float normal(float x) { return 0.5f * erfc(-x * M_SQRT1_2_F); }

// The price of each European call option.
kernel void price(global float *calls, global const option *options, float rate, float volatility) {
    option o = options[get_global_id(0)];
    float spread = volatility * sqrt(o.years);
    float d1 = (log(o.spot / o.strike) + rate * o.years) / spread + spread / 2;
    calls[get_global_id(0)] = o.spot * normal(d1) - o.strike * exp(-rate * o.years) * normal(d1 - spread);
}
