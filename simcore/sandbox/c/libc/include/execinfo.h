/* A program cannot look at its own calls here, so a backtrace is empty. `why` names a crash's line. */
#ifndef _EXECINFO_H
#define _EXECINFO_H
static __inline int backtrace(void **__calls, int __room) { return 0; }
static __inline char **backtrace_symbols(void *const *__calls, int __count) { return 0; }
static __inline void backtrace_symbols_fd(void *const *__calls, int __count, int __fd) {}
#endif
