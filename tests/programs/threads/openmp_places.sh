cat > places.c <<'END'
#include <omp.h>
#include <stdio.h>
int main(void) {
    char line[60];
    omp_set_affinity_format("%0.3n|%3L|%.3N|%{thread_num}|%a|%%");
    for (int round = 0; round < 2; round++)
#pragma omp parallel num_threads(2)
        if (omp_get_thread_num() && round) printf("%zu\n", omp_capture_affinity(line, 6, NULL));
    printf("%s %zu\n", line, omp_get_affinity_format(NULL, 0));
    omp_allocator_handle_t wide = omp_init_allocator(omp_default_mem_space, 1, (omp_alloctrait_t[]){{omp_atk_alignment, 256}});
    void *memory = omp_alloc(10, wide);
    printf("%zu\n", (size_t)memory % 256);
    omp_free(memory, wide);
}
END
gcc -fopenmp places.c -o places
OMP_DISPLAY_AFFINITY=true ./places 2>&1 | LC_ALL=C sort
