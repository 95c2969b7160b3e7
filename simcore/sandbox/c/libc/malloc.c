/* The heap. Chunks carry their sizes at both ends, so that a freed one joins its free neighbours.
   Like glibc's, it aborts when it notices a double free or an overwritten header. */
#include <errno.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "host.h"
#include "program.h"

enum { HEADER = 16, SMALLEST = 32, IN_USE = 1, BINS = 256, WASM_PAGE = 65536 };

struct chunk {
    size_t size_before, size;
    struct chunk *next, *previous; /* in its bin, while it is free */
};

void __forget_accesses(const void *start, size_t size); /* for finding races */

static struct chunk *bins[BINS];
static uint64_t filled_bins[BINS / 64];
static struct chunk *top; /* only a header: all above it is unused */
static char *untouched;   /* all from here on is still zero */
static volatile int lock;

static size_t size_of(const struct chunk *chunk) { return chunk->size & ~(size_t)IN_USE; }
static struct chunk *at(void *start, long offset) { return (void *)((char *)start + offset); }

static void set_size(struct chunk *chunk, size_t size, int in_use) {
    chunk->size = size | in_use;
    at(chunk, size)->size_before = size;
}

/* One bin for each size below 1 KiB, then four for each doubling. */
static int bin_of(size_t size) {
    int magnitude = 63 - __builtin_clzl(size);
    return size < 1024 ? size / 16 : 64 + 4 * (magnitude - 10) + (size >> (magnitude - 2) & 3);
}

__attribute__((noinline)) static _Noreturn void report_heap_damage(const char *message) {
    write(2, message, strlen(message));
    __unlock(&lock);
    abort();
}

static void take_from_bin(struct chunk *chunk) {
    int bin = bin_of(chunk->size);
    if (at(chunk, chunk->size)->size_before != chunk->size)
        report_heap_damage("corrupted size vs. prev_size\n");
    if (chunk->next) chunk->next->previous = chunk->previous;
    if (chunk->previous) chunk->previous->next = chunk->next;
    else if (!(bins[bin] = chunk->next)) filled_bins[bin / 64] &= ~(1UL << bin % 64);
}

static void release(struct chunk *chunk) {
    size_t size = chunk->size = size_of(chunk);
    __forget_accesses(chunk, size);
    struct chunk *after = at(chunk, size), *before = at(chunk, -chunk->size_before);
    if (after != top && !(after->size & IN_USE)) {
        take_from_bin(after);
        size += after->size;
    }
    if (before != chunk && !(before->size & IN_USE)) {
        take_from_bin(before);
        size += before->size;
        chunk = before;
    }
    if (after == top) {
        top = chunk;
        return;
    }
    int bin = bin_of(size);
    set_size(chunk, size, 0);
    chunk->previous = NULL;
    if ((chunk->next = bins[bin])) chunk->next->previous = chunk;
    bins[bin] = chunk;
    filled_bins[bin / 64] |= 1UL << bin % 64;
}

static void shorten(struct chunk *chunk, size_t size) {
    size_t spare = size_of(chunk) - size;
    if (spare < SMALLEST) return;
    set_size(chunk, size, IN_USE);
    set_size(at(chunk, size), spare, IN_USE);
    release(at(chunk, size));
}

/* Makes `chunk`, which is the top or just below it, this large. */
static int extend(struct chunk *chunk, size_t size) {
    char *end = (char *)chunk + size + HEADER;
    long missing = (long)end - __builtin_wasm_memory_size(0) * WASM_PAGE;
    if (missing > 0 && __builtin_wasm_memory_grow(0, (missing - 1) / WASM_PAGE + 1) == -1)
        return host_out_of_memory(missing);
    if (end > untouched) untouched = end;
    set_size(chunk, size, IN_USE);
    top = at(chunk, size);
    return 1;
}

static struct chunk *find_free(size_t size) {
    int bin = bin_of(size), tries = 8;
    for (struct chunk *chunk = bins[bin]; chunk && tries--; chunk = chunk->next)
        if (chunk->size >= size) return chunk;
    for (bin++; bin < BINS; bin = (bin | 63) + 1) {
        uint64_t larger = filled_bins[bin / 64] >> bin % 64;
        if (larger) return bins[bin + __builtin_ctzl(larger)];
    }
    return NULL;
}

static size_t chunk_size(size_t bytes) {
    if (bytes > 1UL << 50) bytes = 1UL << 50;
    return bytes < SMALLEST - HEADER ? SMALLEST : (bytes + HEADER + 15) & ~15UL;
}

static void *allocate(size_t bytes, int cleared) {
    size_t size = chunk_size(bytes);
    __lock(&lock);
    if (!top) top = (void *)(untouched = __program.heap);
    char *used_up_to = untouched;
    struct chunk *chunk = find_free(size);
    if (chunk) {
        take_from_bin(chunk);
        chunk->size |= IN_USE;
        shorten(chunk, size);
    } else if (!extend(chunk = top, size)) {
        chunk = NULL;
    }
    __unlock(&lock);
    if (!chunk) {
        errno = ENOMEM;
        return NULL;
    }
    char *start = (char *)chunk + HEADER;
    if (cleared && start < used_up_to)
        memset(start, 0, start + bytes < used_up_to ? bytes : used_up_to - start);
    return start;
}

/* Takes the lock. */
static struct chunk *claim(void *pointer) {
    struct chunk *chunk = at(pointer, -HEADER);
    __lock(&lock);
    if ((char *)chunk < __program.heap || (char *)pointer > untouched || (size_t)pointer % 16)
        report_heap_damage("free(): invalid pointer\n");
    size_t size = size_of(chunk);
    if (size < SMALLEST || size % 16 || size > untouched - (char *)chunk)
        report_heap_damage("free(): invalid pointer\n");
    if (!(chunk->size & IN_USE)) report_heap_damage("free(): double free detected in tcache 2\n");
    if (at(chunk, size)->size_before != size)
        report_heap_damage("free(): invalid next size (normal)\n");
    return chunk;
}

void *malloc(size_t bytes) { return allocate(bytes, 0); }

void *calloc(size_t count, size_t each) {
    size_t bytes;
    return allocate(__builtin_mul_overflow(count, each, &bytes) ? -1 : bytes, 1);
}

void free(void *pointer) {
    if (!pointer) return;
    release(claim(pointer));
    __unlock(&lock);
}

void *realloc(void *pointer, size_t bytes) {
    if (!pointer) return malloc(bytes);
    if (!bytes) return free(pointer), NULL;
    struct chunk *chunk = claim(pointer);
    size_t size = chunk_size(bytes), old = size_of(chunk);
    if (size <= old) shorten(chunk, size);
    int fits = size <= old || (at(chunk, old) == top && extend(chunk, size));
    __unlock(&lock);
    void *moved = fits ? pointer : malloc(bytes);
    if (moved && !fits) {
        memcpy(moved, pointer, old - HEADER);
        free(pointer);
    }
    return moved;
}

void *aligned_alloc(size_t alignment, size_t bytes) {
    if (alignment & (alignment - 1)) return errno = EINVAL, NULL;
    if (alignment <= 16) return malloc(bytes);
    char *start = malloc(chunk_size(bytes) + alignment + SMALLEST);
    if (!start) return NULL;
    size_t skipped = SMALLEST + (-(size_t)(start + SMALLEST) & (alignment - 1));
    struct chunk *whole = claim(start), *aligned = at(whole, skipped);
    set_size(aligned, size_of(whole) - skipped, IN_USE);
    set_size(whole, skipped, IN_USE);
    release(whole);
    shorten(aligned, chunk_size(bytes));
    __unlock(&lock);
    return start + skipped;
}

int posix_memalign(void **out, size_t alignment, size_t bytes) {
    if (alignment < sizeof(void *)) return EINVAL;
    void *start = aligned_alloc(alignment, bytes);
    if (start) *out = start;
    return start ? 0 : errno;
}

void *memalign(size_t alignment, size_t bytes) { return aligned_alloc(alignment, bytes); }
void *valloc(size_t bytes) { return aligned_alloc(4096, bytes); }
size_t malloc_usable_size(void *start) { return start ? size_of(at(start, -HEADER)) - HEADER : 0; }
size_t __heap_peak(void) { return untouched - __program.heap; }

void *reallocarray(void *pointer, size_t count, size_t each) {
    size_t bytes;
    return realloc(pointer, __builtin_mul_overflow(count, each, &bytes) ? -1 : bytes);
}

weak_alias(malloc, __libc_malloc);
weak_alias(calloc, __libc_calloc);
weak_alias(free, __libc_free);
