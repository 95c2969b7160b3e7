/* Where a program starts. Each program has its own copy of what is in this folder. */
#include "../libc/program.h"

void __wasm_call_ctors(void);
int __run_main(int argc, char **argv, char **envp);
extern const char __first_constant;
extern char __first_variable, __heap_base;

__attribute__((export_name("_start"))) void _start(void) {
    __program = (struct program){
        __wasm_call_ctors, __run_main, &__first_constant, &__first_variable, &__heap_base,
        __builtin_wasm_tls_size(), __builtin_wasm_tls_base(), use_thread_locals,
    };
    __start_program();
}
