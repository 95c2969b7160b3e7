/* A 2-D fast Fourier transform: of the rows, and after MPI_Alltoall of the columns. */
#include "kernel.h"

typedef struct { double re, im; } Complex;

static void transform(Complex *x, const Complex *roots, int n) {
    for (int half = n / 2; half; half /= 2)
        for (int first = 0; first < n; first += 2 * half)
            for (int k = 0; k < half; k++) {
                Complex a = x[first + k], b = x[first + k + half], w = roots[k * (n / 2 / half)];
                double re = a.re - b.re, im = a.im - b.im;
                x[first + k] = (Complex){a.re + b.re, a.im + b.im};
                x[first + k + half] = (Complex){re * w.re - im * w.im, re * w.im + im * w.re};
            }
}

int main(int argc, char **argv) {
    int rank, size, n = argc > 1 ? atoi(argv[1]) : 256;
    start(&rank, &size);
    int b = n / size;
    Complex *in = zeros(b * n, 16), *out = zeros(b * n, 16), *row = zeros(n, 16);
    Complex *roots = zeros(n, 16);
    for (int k = 0; k < n; k++) roots[k] = (Complex){cos(6.2832 * k / n), sin(-6.2832 * k / n)};
    for (int i = 0; i < b * n; i++) in[i].re = (i + rank) % 11;
    start_clock();
    for (int pass = 0; pass < 2; pass++) {
        WORK for (int i = 0; i < b; i++) {
            for (int j = 0; j < n; j++) row[j] = in[j * b + i];
            transform(row, roots, n);
            for (int j = 0; j < n; j++) out[(j / b * b + i) * b + j % b] = row[j];
        }
        MPI_Alltoall(out, 2 * b * b, MPI_DOUBLE, in, 2 * b * b, MPI_DOUBLE, WORLD);
    }
    return finish(rank, in[0].re);
}
