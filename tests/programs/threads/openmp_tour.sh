# Nesting, copyprivate, doacross loops, task groups and reductions, nested locks and cancellation.
cat > tour.c <<'END'
#include <omp.h>
#include <stdio.h>
int own, chain[200], grid[20][20];
#pragma omp threadprivate(own)
long fib(int n) {
    long a, b;
    if (n < 2) return n;
#pragma omp task shared(a) untied
    a = fib(n - 1);
#pragma omp task shared(b) final(n < 8)
    b = fib(n - 2);
#pragma omp taskwait
    return a + b;
}
int main(void) {
    int inner = 0, copied = 0, last = -1, found = -1, depth = 0;
    long sum = 0, grouped = 0;
    long double wide = 0;
    omp_nest_lock_t lock;
    omp_init_nest_lock(&lock);
    for (int levels = 1; levels <= 2; levels++) {
        omp_set_max_active_levels(levels);
#pragma omp parallel num_threads(2) reduction(+:inner)
#pragma omp parallel num_threads(3) reduction(+:inner)
        inner += 10 * omp_get_ancestor_thread_num(1) + omp_get_level();
        printf("inner %d\n", inner);
    }
#pragma omp parallel if(inner < 0)
    printf("alone %d %d %d\n", omp_get_num_threads(), omp_get_level(), omp_in_parallel());
    own = 5;
#pragma omp parallel copyin(own) reduction(+:copied)
    {
        int value;
#pragma omp single copyprivate(value)
        value = 100;
        copied += value + own;
        omp_set_nest_lock(&lock);
        depth += omp_test_nest_lock(&lock);
        omp_unset_nest_lock(&lock);
        omp_unset_nest_lock(&lock);
        for (int round = 0; round < 20; round++) {
#pragma omp for schedule(dynamic, 3) nowait reduction(+:wide)
            for (unsigned long i = 50; i > 0; i -= 2) wide += i;
        }
#pragma omp for schedule(guided) lastprivate(last)
        for (int i = 0; i < 77; i++) last = i;
#pragma omp for schedule(static, 100)
        for (int i = 0; i < 3; i++) chain[i] = 1;
#pragma omp for ordered schedule(static, 2)
        for (int i = 0; i < 12; i++)
            if (i % 3) {
#pragma omp ordered
                printf("%d%c", i, i < 11 ? ' ' : '\n');
            }
#pragma omp for ordered(2) schedule(dynamic)
        for (int i = 1; i < 20; i++)
            for (int j = 1; j < 20; j++) {
#pragma omp ordered depend(sink: i - 1, j) depend(sink: i, j - 1)
                grid[i][j] = (grid[i - 1][j] + grid[i][j - 1] + 1) % 1000;
#pragma omp ordered depend(source)
            }
#pragma omp single
        {
            printf("fib %ld\n", fib(17));
#pragma omp taskloop grainsize(7) reduction(+:sum)
            for (int i = 0; i < 100; i++) sum += i;
#pragma omp taskgroup task_reduction(+:grouped)
            for (int i = 0; i < 20; i++) {
#pragma omp task in_reduction(+:grouped)
                grouped += i;
            }
            for (int i = 1; i < 200; i++) {
#pragma omp task depend(in: chain[i - 1]) depend(out: chain[i])
                chain[i] = chain[i - 1] + i;
            }
#pragma omp taskwait depend(in: chain[199])
            printf("chain %d\n", chain[199]);
        }
#pragma omp for schedule(dynamic)
        for (int i = 0; i < 100000; i++)
            if (i == 40) {
                found = i;
#pragma omp cancel for
            }
    }
    printf("%d %d %.0Lf %d %d %ld %ld %d\n", copied, depth, wide, last, grid[19][19], sum, grouped, found);
}
END
for level in 0 2; do
    gcc -O$level -fopenmp tour.c -o tour && OMP_CANCELLATION=true OMP_NUM_THREADS=4 ./tour
done
OMP_NUM_THREADS=1 ./tour
