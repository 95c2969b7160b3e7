#include_next <stdlib.h>

/* glibc has these too. */
#if (defined _BSD_SOURCE || defined _GNU_SOURCE) && !defined __GLIBC_STDLIB
#define __GLIBC_STDLIB
#include <sys/types.h>

struct drand48_data { unsigned short __state[3]; };

static __inline int srand48_r(long __seed, struct drand48_data *__data) {
    __data->__state[0] = 0x330e;
    __data->__state[1] = (unsigned short)__seed;
    __data->__state[2] = (unsigned short)(__seed >> 16);
    return 0;
}

static __inline int drand48_r(struct drand48_data *__data, double *__number) {
    *__number = erand48(__data->__state);
    return 0;
}

static __inline int lrand48_r(struct drand48_data *__data, long *__number) {
    *__number = nrand48(__data->__state);
    return 0;
}
#endif
