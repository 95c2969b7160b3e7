/* A catch talks to the C++ library through a thread-local variable, which two modules cannot
   share. In a static program, the library's own definitions replace these. */
struct landing { long fields[3]; };
int __call_personality(void *exception, struct landing *landing);

__attribute__((weak)) _Thread_local struct landing __wasm_lpad_context;

__attribute__((weak)) int _Unwind_CallPersonality(void *exception) {
    return __call_personality(exception, &__wasm_lpad_context);
}
