#include <assert.h>
#include <stdio.h>
#include <stdlib.h>

#include "libc.h"

void __assert_fail(const char *condition, const char *file, int line, const char *function) {
    /* Where clang names a parameter of C++ "char **", GCC leaves out the space. */
    char name[1024] = "";
    for (int length = 0; *function && length < sizeof name - 1; function++)
        if (*function != ' ' || (function[1] != '*' && function[1] != '&')) name[length++] = *function;
    fprintf(stderr, "%s: %s:%d: %s: Assertion `%s' failed.\n", __progname, file, line, name, condition);
    abort();
}
