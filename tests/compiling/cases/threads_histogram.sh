# A thread's own array may be updated by many passes of a loop. Threads can be bound to a CPU.
cat > h.c <<'END'
#define _GNU_SOURCE
#include <omp.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/shm.h>
float x[3000];
void *count_cpus(void *unused) {
    cpu_set_t set;
    sched_getaffinity(0, sizeof set, &set);
    return (void *)(long)(10 * CPU_COUNT(&set) + sched_getcpu());
}
int main(void) {
    double centre[3] = {1, 2, 3}, sum[3] = {0};
    long count[3] = {0};
    for (int i = 0; i < 3000; i++) x[i] = i % 3 * 10 + drand48() * 4;
#pragma omp parallel for reduction(+:sum, count) schedule(guided) num_threads(2)
    for (int i = 0; i < 3000; i++) {
        int best = 0;
        double least = 1e300;
        for (int k = 0; k < 3; k++)
            if ((x[i] - centre[k]) * (x[i] - centre[k]) < least)
                least = (x[i] - centre[k]) * (x[i] - centre[k]), best = k;
        sum[best] += x[i], count[best]++;
    }
    printf("%ld %ld %ld %.1f\n", count[0], count[1], count[2], sum[2]);
#pragma omp parallel masked taskloop simd num_threads(2)
    for (int k = 0; k < 3; k++) count[k] = k;
#pragma omp parallel private(sum) allocate(omp_low_lat_mem_alloc: sum) num_threads(1)
    sum[1] = count[2], printf("%g\n", sum[1]);
    pthread_t thread; pthread_attr_t bound; cpu_set_t set; void *told;
    pthread_attr_init(&bound); CPU_ZERO(&set); CPU_SET(1, &set);
    pthread_attr_setaffinity_np(&bound, sizeof set, &set);
    pthread_create(&thread, &bound, count_cpus, NULL); pthread_join(thread, &told);
    CPU_ZERO(&set); CPU_SET(999, &set);
    printf("%ld %d\n", (long)told, pthread_setaffinity_np(pthread_self(), sizeof set, &set));
    int id = shmget(IPC_PRIVATE, 8, 0600), *one = shmat(id, NULL, 0), *other = shmat(id, NULL, 0);
    *(volatile int *)one = 7;
    printf("%d ", *other);
    printf("%d\n", shmdt(one) + shmctl(id, IPC_RMID, NULL));
}
END
gcc -O3 -fopenmp h.c && ./a.out
