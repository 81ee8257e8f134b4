// The kernel that docs/testing.md tests. -DMARGIN=0 gives it a bug.
#ifndef MARGIN
#define MARGIN 1
#endif

__global__ void difference(float *y, const float *x, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n - MARGIN)
        y[i] = x[i + 1] - x[i];
}
