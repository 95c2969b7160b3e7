# An ordinary stencil, on which clang's vectoriser aborts.
cat > heat.c <<'END'
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#define N 64
static void step(int n, double u[n][n], double v[n][n]) {
    for (int i = 1; i < n - 1; i++)
        for (int j = 1; j < n - 1; j++) v[i][j] = (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1]) * .25;
}
int main(void) {
    double(*u)[N] = calloc(N, sizeof *u), (*v)[N] = aligned_alloc(64, N * sizeof *v), change = 1;
    for (int j = 0; j < N; j++) u[0][j] = 100 * sin(M_PI * j / (N - 1));
    memcpy(v, u, N * sizeof *u);
    int sweeps = 0;
    for (; change > 1e-2; sweeps++) {
        step(N, u, v);
        change = 0;
        for (int i = 0; i < N; i++)
            for (int j = 0; j < N; j++) change = fmax(change, fabs(u[i][j] - v[i][j]));
        void *old = u;
        u = v, v = old;
    }
    float sum = 0;
    for (int i = 0; i < N; i++) sum += expf(-u[i][9] / 50);
    printf("%d sweeps, centre %.10f, %.4f\n", sweeps, u[N / 2][N / 2], sum);
}
END
gcc -O3 -Wall heat.c -o heat -lm && ./heat
