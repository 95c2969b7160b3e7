/* Starting and ending a program. */
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "host.h"
#include "libc.h"
#include "stdio_impl.h"

void __wasm_call_ctors(void);
int __run_main(int argc, char **argv, char **envp);

static char **fetch_strings(int (*sizes)(size_t *, size_t *), int (*get)(char **, char *),
                            size_t *count) {
    size_t size;
    sizes(count, &size);
    char **table = calloc(1, (*count + 1) * sizeof *table + size);
    get(table, (char *)(table + *count + 1));
    return table;
}

static void run(int argc, char **argv) {
    __wasm_call_ctors();
    exit(__run_main(argc, argv, environ));
}

/* The C++ library's own catches the exceptions that nobody else has. */
weak void __run_guarded(void (*run)(int, char **), int argc, char **argv) { run(argc, argv); }

__attribute__((export_name("_start"))) void _start(void) {
    size_t argc, variables;
    char **argv = fetch_strings(wasi_args_sizes_get, wasi_args_get, &argc);
    environ = fetch_strings(wasi_environ_sizes_get, wasi_environ_get, &variables);
    char *slash = strrchr(argv[0], '/');
    __progname_full = argv[0];
    __progname = slash ? slash + 1 : argv[0];
    libc.page_size = 4096;
    libc.threaded = 1;
    stdin->lock = stderr->lock = 0;
    if (isatty(1)) stdout->lbf = '\n';
    errno = 0;
    __run_guarded(run, argc, argv);
}

void __funcs_on_exit(void);
void __stdio_exit(void);

void exit(int status) {
    __funcs_on_exit();
    __stdio_exit();
    _Exit(status);
}

/* A trap, unlike an exit, tells the host where the program was. */
void __die_by(int signal) {
    host_crash_with(signal);
    __builtin_trap();
}

/* The compiler calls this where a null pointer is followed. */
void __ubsan_handle_type_mismatch_minimal_abort(void) {
    raise(SIGSEGV);
    __die_by(SIGSEGV);
}

/* The compiler's check misses an element of a null array other than the first. So a program that
   has written to the first page is stopped before it can show any more output. */
__attribute__((noinline)) void __check_null_page(void) {
    unsigned long written = 0;
    volatile uintptr_t start = 0;
    for (const unsigned long *word = (void *)start; word < (unsigned long *)1024; word++)
        written |= *word;
    if (written) __die_by(SIGSEGV);
}
