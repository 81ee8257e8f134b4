/* The heat examples' problem, and its solution in plain C to check them against. */
#ifndef PLATE_H
#define PLATE_H

#include "example.h"

enum { WIDTH = 700, HEIGHT = 500, CELLS = WIDTH * HEIGHT, STEPS = 200 };
static const float RATE = 0.2F, HOT = 100;

/* A hot rectangle on a cold plate. */
static inline void plate_start(float *u) {
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            u[y * WIDTH + x] = y >= 200 && y < 300 && x >= 300 && x < 400 ? HOT : 0;
}

/* Prints how far `found` is from the answer in double precision. Returns the exit status. */
static inline int plate_check(const float *found) {
    static float start[CELLS];
    static double plates[2][CELLS];
    plate_start(start);
    for (int i = 0; i < CELLS; i++)
        plates[0][i] = start[i];
    for (int step = 0; step < STEPS; step++) {
        const double *u = plates[step % 2];
        for (int y = 1; y < HEIGHT - 1; y++)
            for (int i = y * WIDTH + 1; i < (y + 1) * WIDTH - 1; i++)
                plates[1 - step % 2][i] =
                    u[i] + RATE * (u[i - 1] + u[i + 1] + u[i - WIDTH] + u[i + WIDTH] - 4 * u[i]);
    }
    double worst = 0;
    for (int i = 0; i < CELLS; i++)
        worst = worse(worst, (found[i] - plates[STEPS % 2][i]) / HOT);
    printf("answer:  %.4f at the rectangle's corner\n", found[200 * WIDTH + 300]);
    return verdict("largest relative error", worst, 1e-5);
}

#endif
