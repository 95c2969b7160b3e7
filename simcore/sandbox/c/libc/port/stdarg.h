#include_next <stdarg.h>

/* fcntl, syscall and others read arguments that may not have been given. On x86-64 that is
   harmless, but here a call with none passes a null pointer for them. */
#undef va_start
#define va_start(list, last) \
    (__builtin_va_start(list, last), list = list ? list : (va_list)(const long[16]){0})
