/* A node has one kind of memory, so an allocator is only an alignment: its handle says which. */
#include "internal.h"

enum { USUAL_ALIGNMENT = 16 };

omp_allocator_handle_t omp_init_allocator(omp_memspace_handle_t space, int count,
                                          const omp_alloctrait_t traits[]) {
    omp_allocator_handle_t alignment = USUAL_ALIGNMENT;
    for (int i = 0; i < count; i++)
        if (traits[i].key == omp_atk_alignment && traits[i].value > alignment)
            alignment = traits[i].value;
    return alignment;
}

void omp_destroy_allocator(omp_allocator_handle_t allocator) {}

void *omp_aligned_alloc(size_t alignment, size_t size, omp_allocator_handle_t allocator) {
    size_t own = allocator > USUAL_ALIGNMENT ? allocator : USUAL_ALIGNMENT;
    return size ? aligned_alloc(own > alignment ? own : alignment, size) : NULL;
}

void *omp_alloc(size_t size, omp_allocator_handle_t allocator) {
    return omp_aligned_alloc(1, size, allocator);
}

void omp_free(void *memory, omp_allocator_handle_t allocator) { free(memory); }
