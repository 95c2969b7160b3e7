/* Child processes. A fork is a copy of this program, and any other runs in the lab. */
#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "host.h"
#include "stdio_impl.h"

enum { MOST_CHILDREN = 1024 };
static struct poll_item children[MOST_CHILDREN];
static int child_count;

long __checked(long result) {
    return result < 0 ? __syscall_ret(__linux_result(-result, 0)) : result;
}

int __has_room_for_child(void) { return child_count < MOST_CHILDREN || (errno = EAGAIN, 0); }
void __forget_children(void) { child_count = 0; }

long __adopt(long pid) {
    if (pid > 0) children[child_count++] = (struct poll_item){POLL_CHILD, pid};
    return __checked(pid);
}

long __spawn(const char *path, char *const argv[], char *const envp[], long input, long output) {
    char folder[PATH_MAX], *strings;
    size_t size, argc = 1;
    if (!__has_room_for_child()) return -1;
    FILE *list = open_memstream(&strings, &size);
    fprintf(list, "%s%c%s%c", getcwd(folder, sizeof folder), 0, path, 0);
    for (; argv && *argv && argv[argc]; argc++) fprintf(list, "%s%c", argv[argc], 0);
    for (; envp && *envp; envp++) fprintf(list, "%s%c", *envp, 0);
    fclose(list);
    long pid = host_spawn(strings, size, argc, input, output, 2);
    free(strings);
    return __adopt(pid);
}

pid_t waitpid(pid_t pid, int *status, int options) {
    for (;;) {
        struct poll_item wanted[MOST_CHILDREN];
        int count = 0;
        for (int n = 0; n < child_count; n++)
            if (pid <= 0 || children[n].subject == pid) wanted[count++] = children[n];
        if (!count) return errno = ECHILD, -1;
        host_poll(wanted, count, options & WNOHANG ? 0 : NEVER);
        /* A signal's handler may have waited for some of them meanwhile. */
        for (int n = 0; n < count; n++)
            for (int at = 0; wanted[n].is_ready && at < child_count; at++) {
                if (children[at].subject != wanted[n].subject) continue;
                memmove(children + at, children + at + 1, (--child_count - at) * sizeof *children);
                long ending = host_reap(wanted[n].subject);
                if (status) *status = ending;
                return wanted[n].subject;
            }
        if (options & WNOHANG) return 0;
    }
}

pid_t wait(int *status) { return waitpid(-1, status, 0); }

int pipe(int fds[2]) {
    long ends[2];
    if (__checked(host_pipe(ends)) < 0) return -1;
    fds[0] = ends[0], fds[1] = ends[1];
    return 0;
}
