/* The pool from which musl's regcomp allocates. The pinned sources lack its file. */
#include <stdlib.h>

#include "../regex/tre.h"

tre_mem_t tre_mem_new_impl(int is_given, void *given) { return calloc(1, sizeof(struct tre_mem_struct)); }

void *tre_mem_alloc_impl(tre_mem_t pool, int is_given, void *given, int is_zeroed, size_t size) {
    tre_list_t *block = calloc(1, sizeof *block + size);
    if (!block) return NULL;
    block->next = pool->blocks;
    return (pool->blocks = block) + 1;
}

void tre_mem_destroy(tre_mem_t pool) {
    for (tre_list_t *next; pool->blocks; pool->blocks = next) {
        next = pool->blocks->next;
        free(pool->blocks);
    }
    free(pool);
}
