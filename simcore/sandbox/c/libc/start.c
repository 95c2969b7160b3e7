/* Starting and ending a program. */
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "host.h"
#include "libc.h"
#include "program.h"
#include "stdio_impl.h"

__attribute__((import_module("batchlab"), import_name("protect_memory")))
long host_protect_memory(const void *constants, const void *end);

void __wasm_call_ctors(void);

struct program __program;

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
    /* In a static program, the two are one. */
    if (__program.construct != __wasm_call_ctors) __program.construct();
    exit(__program.run_main(argc, argv, environ));
}

/* The C++ library's own catches the exceptions that nobody else has. */
weak void __run_guarded(void (*run)(int, char **), int argc, char **argv) { run(argc, argv); }

void __start_program(void) {
    host_protect_memory(__program.constants, __program.variables);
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
