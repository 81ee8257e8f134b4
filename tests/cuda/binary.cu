// with-binaries.sh compiles this ahead of time.
__global__ void typed(int *y, const int *x, int k) { *y = *x * k; }
extern "C" __global__ void untyped(int *y, int k, float f) { *y = k + (int)f; }
