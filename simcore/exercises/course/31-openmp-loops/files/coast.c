// Samples the height of a rugged coast, and measures its length and its highest point.
// Usage: ./coast POINTS
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define WAVES {{ waves }}

static double height_at(double x) {
    double height = 0;
    for (int wave = 1; wave <= WAVES; wave++)
        height += sin(wave * wave * x) / (wave * wave);
    return height;
}

// The length of a winding path from one sample to the next.
static double path(double rise, double run) {
    double length = 0;
    for (int part = 1; part <= WAVES; part++)
        length += hypot(rise + run * sin(part * rise), run) / WAVES;
    return length;
}

int main(int argc, char **argv) {
    int points = argc > 1 ? atoi(argv[1]) : 9000;
    double *heights = malloc(points * sizeof *heights);
    double step = 1.0 / 1024, x = 0, length = 0, highest = -9;

    for (int i = 0; i < points; i++) {
        heights[i] = height_at(x);
        x += step;
    }

    for (int i = 1; i < points; i++) {
        length += path(heights[i] - heights[i - 1], step);
        if (heights[i] > highest)
            highest = heights[i];
    }

    printf("length %.7f\nhighest %.7f\n", length, highest);
    free(heights);
    return 0;
}
