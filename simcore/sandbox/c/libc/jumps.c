/* What the compiler turns setjmp and longjmp into: a longjmp is a WebAssembly exception, which
   each function that has called setjmp catches and tests. */
#include <stdint.h>

struct jump { void *target; int value; };
struct buffer { void *call; uint32_t label; struct jump jump; };

__asm__(".tagtype __c_longjmp i64\n.weak __c_longjmp\n__c_longjmp:\n");

void __wasm_setjmp(struct buffer *buffer, uint32_t label, void *call) {
    buffer->call = call;
    buffer->label = label;
}

uint32_t __wasm_setjmp_test(struct buffer *buffer, void *call) {
    return buffer->call == call ? buffer->label : 0;
}

void __wasm_longjmp(struct buffer *buffer, int value) {
    buffer->jump = (struct jump){buffer, value ? value : 1};
    __builtin_wasm_throw(1, &buffer->jump);
}
