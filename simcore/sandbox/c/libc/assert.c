#include <assert.h>
#include <stdio.h>
#include <stdlib.h>

#include "libc.h"

void __assert_fail(const char *condition, const char *file, int line, const char *function) {
    fprintf(stderr, "%s: %s:%d: %s: Assertion `%s' failed.\n", __progname, file, line, function,
            condition);
    abort();
}
