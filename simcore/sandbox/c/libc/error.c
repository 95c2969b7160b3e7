#include <errno.h>
#include <error.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

unsigned error_message_count;

static void report(int status, int number, const char *file, unsigned line, const char *format,
                   va_list values) {
    fflush(stdout);
    fprintf(stderr, file ? "%s:%s:%u: " : "%s: ", program_invocation_name, file, line);
    vfprintf(stderr, format, values);
    fprintf(stderr, number ? ": %s\n" : "\n", strerror(number));
    error_message_count++;
    if (status) exit(status);
}

/* Programs often have an `error` of their own. */
weak void error(int status, int number, const char *format, ...) {
    va_list values;
    va_start(values, format);
    report(status, number, NULL, 0, format, values);
}

void error_at_line(int status, int number, const char *file, unsigned line, const char *format, ...) {
    va_list values;
    va_start(values, format);
    report(status, number, file, line, format, values);
}
