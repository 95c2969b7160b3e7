/* exec. The new program is a child, for which this process stands in until it ends. */
#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "host.h"

enum { MOST_DESCRIPTORS = 64, MOST_ARGUMENTS = 256 };
static long successor;

static void pass_on(int signal) { host_kill(successor, signal); }

int execvpe(const char *file, char *const argv[], char *const envp[]) {
    int status;
    if ((successor = __spawn(file, argv, envp, 0, 1)) < 0) return -1;
    host_hand_over(successor);
    for (int fd = 0; fd < MOST_DESCRIPTORS; fd++)
        if (fd != WASI_ROOT) wasi_fd_close(fd);
    for (int number = SIGHUP; number <= SIGTERM; number++) signal(number, pass_on);
    signal(SIGCHLD, SIG_DFL);
    waitpid(successor, &status, 0);
    if (WIFSIGNALED(status)) {
        signal(WTERMSIG(status), SIG_DFL);
        host_hand_over(getpid());
        host_kill(getpid(), WTERMSIG(status));
        pause();
    }
    _exit(WEXITSTATUS(status));
}

int execve(const char *path, char *const argv[], char *const envp[]) {
    char local[PATH_MAX];
    snprintf(local, sizeof local, "%s%s", strchr(path, '/') ? "" : "./", path);
    return execvpe(local, argv, envp);
}

int execv(const char *path, char *const argv[]) { return execve(path, argv, environ); }
int execvp(const char *file, char *const argv[]) { return execvpe(file, argv, environ); }

/* The arguments are in `argv`, and `rest` stands after them. */
#define WITH_ARGUMENTS(call) \
    char *argv[MOST_ARGUMENTS] = {(char *)first}; \
    va_list rest; \
    va_start(rest, first); \
    for (int n = 0; argv[n]; argv[++n] = va_arg(rest, char *)) \
        if (n == MOST_ARGUMENTS - 1) return errno = E2BIG, -1; \
    return call

int execl(const char *path, const char *first, ...) { WITH_ARGUMENTS(execv(path, argv)); }
int execlp(const char *file, const char *first, ...) { WITH_ARGUMENTS(execvp(file, argv)); }
int execle(const char *path, const char *first, ...) {
    WITH_ARGUMENTS(execve(path, argv, va_arg(rest, char **)));
}
