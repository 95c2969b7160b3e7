# must miss: shared
# must miss: fast
sed -i -e '/for (int i = 0/i #pragma omp parallel for firstprivate(x)' -e '/for (int i = 1/i #pragma omp parallel for reduction(+ : length) reduction(max : highest)' coast.c
