/* fork. It has a file of its own, since the host keeps a history of each program that imports it. */
#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

#include "host.h"

enum { MOST_HOOKS = 32 };
static struct { void (*before)(void), (*in_parent)(void), (*in_child)(void); } hooks[MOST_HOOKS];
static int hook_count;

int pthread_atfork(void (*before)(void), void (*in_parent)(void), void (*in_child)(void)) {
    if (hook_count == MOST_HOOKS) return ENOMEM;
    hooks[hook_count++] = (__typeof__(*hooks)){before, in_parent, in_child};
    return 0;
}

static int refuse(const char *message) {
    write(2, message, strlen(message));
    return errno = ENOTSUP, -1;
}

pid_t fork(void) {
    if (__has_shared_locks)
        return refuse("fork: in the simulator, processes can share semaphores but no other locks\n");
    if (!__has_room_for_child()) return -1;
    for (int n = hook_count; n--;)
        if (hooks[n].before) hooks[n].before();
    pid_t parent = getpid();
    long pid = host_fork();
    if (!pid) __forget_children(), __parent = parent;
    for (int n = 0; n < hook_count; n++) {
        void (*hook)(void) = pid ? hooks[n].in_parent : hooks[n].in_child;
        if (hook) hook();
    }
    if (pid == -WASI_UNSUPPORTED)
        return refuse("fork: the simulator cannot copy a process that has used threads or MPI, "
                      "or has read or written very much\n");
    return __adopt(pid);
}

pid_t vfork(void) { return fork(); }
