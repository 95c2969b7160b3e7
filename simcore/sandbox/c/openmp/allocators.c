/* A node has one kind of memory, so an allocator is only an alignment: its handle says which. */
#include <errno.h>
#include <string.h>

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
    allocator = allocator ?: omp_get_default_allocator();
    size_t own = allocator > USUAL_ALIGNMENT ? allocator : USUAL_ALIGNMENT;
    return size ? aligned_alloc(own > alignment ? own : alignment, size) : NULL;
}

void *omp_alloc(size_t size, omp_allocator_handle_t allocator) {
    return omp_aligned_alloc(1, size, allocator);
}

void omp_free(void *memory, omp_allocator_handle_t allocator) { free(memory); }

void *omp_aligned_calloc(size_t alignment, size_t count, size_t size, omp_allocator_handle_t allocator) {
    void *memory = __builtin_mul_overflow(count, size, &size) ? NULL : omp_aligned_alloc(alignment, size, allocator);
    return memory ? memset(memory, 0, size) : NULL;
}

void *omp_calloc(size_t count, size_t size, omp_allocator_handle_t allocator) {
    return omp_aligned_calloc(1, count, size, allocator);
}

static _Thread_local omp_allocator_handle_t usual = omp_default_mem_alloc;
void omp_set_default_allocator(omp_allocator_handle_t allocator) { usual = allocator; }
omp_allocator_handle_t omp_get_default_allocator(void) { return usual; }

/* For `allocate`. */
void *__kmpc_alloc(int caller, size_t size, size_t allocator) { return omp_alloc(size, allocator); }
void __kmpc_free(int caller, void *memory, size_t allocator) { free(memory); }

void *__kmpc_aligned_alloc(int caller, size_t alignment, size_t size, size_t allocator) {
    return omp_aligned_alloc(alignment, size, allocator);
}

/* The only device is the host. */
void *omp_target_alloc(size_t size, int device) { return device ? NULL : malloc(size); }
void omp_target_free(void *memory, int device) { free(memory); }
int omp_target_is_present(const void *memory, int device) { return !device; }

int omp_target_memcpy(void *to, const void *from, size_t size, size_t to_offset, size_t from_offset,
                      int to_device, int from_device) {
    if (to_device || from_device) return EINVAL;
    return memmove((char *)to + to_offset, (char *)from + from_offset, size), 0;
}
