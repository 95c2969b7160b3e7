/* What the libraries know of the program, which may be a module of its own. Stored programs fill
   this in, so its fields can never change. */
#pragma once
#include <stddef.h>

struct program {
    void (*construct)(void);
    int (*run_main)(int argc, char **argv, char **envp);
    const char *constants;
    char *variables, *heap;
    /* A dynamic program has thread-local variables apart from the libraries'. */
    size_t thread_local_bytes;
    void *first_thread_locals;
    void (*use_thread_locals)(void *block, int is_new);
};

extern struct program __program;
void __start_program(void);

__asm__(".globaltype __tls_base, i64");
void __wasm_init_tls(void *block);

/* For the module that calls it. */
static inline void use_thread_locals(void *block, int is_new) {
    if (is_new) __wasm_init_tls(block);
    else __asm__ volatile("local.get %0\nglobal.set __tls_base" : : "r"(block) : "memory");
}
