/* Dijkstra's shortest paths in a dense graph: MPI_MINLOC finds the nearest vertex in each round. */
#include "kernel.h"

int main(int argc, char **argv) {
    int rank, size, total = argc > 1 ? atoi(argv[1]) : 65536;
    start(&rank, &size);
    int n = total / size, *distance = zeros(n, 4), *length = zeros(n + 64, 4);
    struct { int distance, vertex; } mine, best = {0, 0};
    char *is_done = zeros(n, 1);
    for (int i = 0; i < n + 64; i++) length[i] = 1 + (rank * n + i) * 7919L % 100003;
    for (int i = 0; i < n; i++) distance[i] = 1 << 30;
    start_clock();
    for (int round = 0; round < 100; round++) {
        if (best.vertex / n == rank) is_done[best.vertex % n] = 1;
        WORK {
            mine.distance = 1 << 30;
            for (int i = 0; i < n; i++) {
                if (is_done[i]) continue;
                int through = best.distance + length[i + best.vertex % 64];
                if (through < distance[i]) distance[i] = through;
                if (distance[i] < mine.distance)
                    mine.distance = distance[i], mine.vertex = rank * n + i;
            }
        }
        MPI_Allreduce(&mine, &best, 1, MPI_2INT, MPI_MINLOC, WORLD);
    }
    return finish(rank, best.distance);
}
