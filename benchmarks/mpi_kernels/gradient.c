/* Conjugate gradients for a tridiagonal matrix: two halo cells and two MPI_Allreduce a step. */
#include "kernel.h"

static double dot(const double *a, const double *b, int n) {
    double mine = 0, all;
    WORK {
        double sum = 0;
        for (int i = 1; i <= n; i++) sum += a[i] * b[i];
        mine = sum;
        __asm__ volatile("" : : "r"(&mine) : "memory");
    }
    MPI_Allreduce(&mine, &all, 1, MPI_DOUBLE, MPI_SUM, WORLD);
    return all;
}

static void add(double *out, const double *a, double factor, const double *b, int n) {
    WORK for (int i = 1; i <= n; i++) out[i] = a[i] + factor * b[i];
}

int main(void) {
    int rank, size;
    start(&rank, &size);
    int n = 131072 / size, left = rank ? rank - 1 : MPI_PROC_NULL;
    int right = rank + 1 < size ? rank + 1 : MPI_PROC_NULL;
    double *x = zeros(n + 2, 8), *r = zeros(n + 2, 8), *p = zeros(n + 2, 8), *q = zeros(n + 2, 8);
    double *spare = zeros(n + 2, 8), *old;
    for (int i = 1; i <= n; i++) r[i] = p[i] = 1 + (rank * n + i) % 5;
    start_clock();
    double rr = dot(r, r, n);
    for (int step = 0; step < 20; step++) {
        MPI_Sendrecv(p + n, 1, MPI_DOUBLE, right, 0, p, 1, MPI_DOUBLE, left, 0, WORLD,
                     MPI_STATUS_IGNORE);
        MPI_Sendrecv(p + 1, 1, MPI_DOUBLE, left, 1, p + n + 1, 1, MPI_DOUBLE, right, 1, WORLD,
                     MPI_STATUS_IGNORE);
        WORK for (int i = 1; i <= n; i++) q[i] = 2.01 * p[i] - p[i - 1] - p[i + 1];
        double alpha = rr / dot(p, q, n), before = rr;
        add(spare, x, alpha, p, n), old = x, x = spare, spare = old;
        add(spare, r, -alpha, q, n), old = r, r = spare, spare = old;
        rr = dot(r, r, n);
        add(spare, r, rr / before, p, n), old = p, p = spare, spare = old;
    }
    return finish(rank, rr);
}
