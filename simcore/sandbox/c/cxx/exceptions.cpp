// How an exception that nobody catches ends a program.
//
// On Linux the program stops at the throw. WebAssembly learns that nobody catches it only after
// all destructors have run, so what they write is held back until a handler is found.
#include <cxxabi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

#include <exception>
#include <typeinfo>

asm(".tagtype __cpp_exception i64\n.weak __cpp_exception\n__cpp_exception:\n");

namespace {

struct Held {
    Held *next;
    int fd;
    size_t size;
};

thread_local Held *first, *last;
thread_local bool is_direct;

// Prints the name of a class or of a simple type. Any other stays as the compiler wrote it.
void print_type(const char *name) {
    static const char *const simple[][2] = {
        {"i", "int"}, {"l", "long"}, {"d", "double"}, {"f", "float"}, {"c", "char"}, {"b", "bool"},
        {"j", "unsigned int"}, {"m", "unsigned long"}, {"PKc", "char const*"}, {"Pc", "char*"},
        {"NSt3__112basic_stringIcNS_11char_traitsIcEENS_9allocatorIcEEEE",
         "std::__cxx11::basic_string<char, std::char_traits<char>, std::allocator<char> >"},
    };
    for (auto &pair : simple)
        if (!strcmp(name, pair[0])) return (void)fputs(pair[1], stderr);
    char *rest = const_cast<char *>(name) + (*name == 'N');
    const char *separator = "";
    if (!strncmp(rest, "St", 2)) fputs("std", stderr), rest += 2, separator = "::";
    while (int length = strtol(rest, &rest, 10)) {
        if (strncmp(rest, "__", 2)) fprintf(stderr, "%s%.*s", separator, length, rest);
        rest += length, separator = "::";
    }
    if (*rest != 'E') fputs(rest, stderr);
}

}  // namespace

extern "C" {

void __release_output() {
    if (is_direct || std::uncaught_exceptions()) return;
    is_direct = true;
    while (Held *held = first) {
        write(held->fd, held + 1, held->size);
        first = held->next;
        free(held);
    }
    is_direct = false;
}

int __hold_output(int fd, const iovec *pieces, int count) {
    __release_output();
    if (is_direct || !std::uncaught_exceptions()) return 0;
    for (const iovec *piece = pieces; piece < pieces + count; piece++) {
        Held *held = static_cast<Held *>(malloc(sizeof(Held) + piece->iov_len));
        *held = {nullptr, fd, piece->iov_len};
        memcpy(held + 1, piece->iov_base, held->size);
        last = (first ? last->next : first) = held;
    }
    return 1;
}

void __report_termination() {
    is_direct = true;
    const std::type_info *type = abi::__cxa_current_exception_type();
    if (!type) {
        fputs("terminate called without an active exception\n", stderr);
        abort();
    }
    fputs("terminate called after throwing an instance of '", stderr);
    print_type(type->name());
    fputs("'\n", stderr);
    try {
        throw;
    } catch (const std::exception &error) {
        fprintf(stderr, "  what():  %s\n", error.what());
    } catch (...) {
    }
    abort();
}

struct Landing { long fields[3]; };
extern __thread Landing __wasm_lpad_context;
int _Unwind_CallPersonality(void *exception);

// For entry/landing.c.
int __call_personality(void *exception, Landing *landing) {
    __wasm_lpad_context = *landing;
    int outcome = _Unwind_CallPersonality(exception);
    *landing = __wasm_lpad_context;
    return outcome;
}

void __run_guarded(void (*run)(int, char **), int argc, char **argv) {
    try {
        run(argc, argv);
    } catch (...) {
        std::terminate();
    }
}
}
