/* A merge sort. Like glibc's, it keeps equal elements in their order. */
#include <stdlib.h>
#include <string.h>

typedef int comparison(const void *, const void *, void *);

static inline void copy(char *to, const char *from, size_t size) {
    if (size == 4) __builtin_memcpy(to, from, 4);
    else if (size == 8) __builtin_memcpy(to, from, 8);
    else __builtin_memcpy(to, from, size);
}

static void sort(char *first, size_t count, size_t size, comparison *compare, void *context,
                 char *spare) {
    if (count < 2) return;
    char *middle = first + count / 2 * size, *end = first + count * size;
    sort(first, count / 2, size, compare, context, spare);
    sort(middle, count - count / 2, size, compare, context, spare);
    char *left = first, *right = middle, *out = spare;
    for (; left < middle && right < end; out += size) {
        int is_left = compare(left, right, context) <= 0;
        copy(out, is_left ? left : right, size);
        if (is_left) left += size;
        else right += size;
    }
    __builtin_memcpy(out, left, middle - left);
    __builtin_memcpy(first, spare, right - first);
}

void qsort_r(void *first, size_t count, size_t size, comparison *compare, void *context) {
    char *spare = malloc(count * size);
    if (!spare) abort();
    sort(first, count, size, compare, context, spare);
    free(spare);
}

static int without_context(const void *a, const void *b, void *compare) {
    return ((int (*)(const void *, const void *))compare)(a, b);
}

void qsort(void *first, size_t count, size_t size, int (*compare)(const void *, const void *)) {
    qsort_r(first, count, size, without_context, compare);
}
