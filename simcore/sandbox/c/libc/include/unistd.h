#include_next <unistd.h>

/* glibc has these too. */
#ifndef _SC_LEVEL1_DCACHE_LINESIZE
#define _SC_LEVEL1_DCACHE_LINESIZE 190
#endif
