/* system and popen. The command runs in the lab's shell. */
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "host.h"
#include "stdio_impl.h"

static long checked(long result) {
    return result < 0 ? __syscall_ret(__linux_result(-result, 0)) : result;
}

static long start(const char *command, long input, long output) {
    char folder[PATH_MAX], *strings;
    size_t size;
    FILE *list = open_memstream(&strings, &size);
    fprintf(list, "%s%csh%c-c%c%s%c", getcwd(folder, sizeof folder), 0, 0, 0, command, 0);
    for (char **variable = environ; variable && *variable; variable++)
        fprintf(list, "%s%c", *variable, 0);
    fclose(list);
    long pid = host_spawn(strings, size, 3, input, output, 2);
    free(strings);
    return checked(pid);
}

static int status_of(long pid) {
    long status;
    while ((status = host_reap(pid)) == -WASI_AGAIN)
        host_poll(&(struct poll_item){POLL_CHILD, pid}, 1, NEVER);
    return checked(status);
}

int system(const char *command) {
    if (!command) return 1;
    long pid = start(command, 0, 1);
    return pid < 0 ? -1 : status_of(pid);
}

FILE *popen(const char *command, const char *mode) {
    long ends[2];
    int writes = *mode == 'w';
    if (!writes && *mode != 'r') return errno = EINVAL, NULL;
    if (checked(host_pipe(ends)) < 0) return NULL;
    long pid = start(command, writes ? ends[0] : 0, writes ? 1 : ends[1]);
    close(ends[!writes]);
    if (pid < 0) return close(ends[writes]), NULL;
    FILE *stream = fdopen(ends[writes], mode);
    if (stream) stream->pipe_pid = pid;
    return stream;
}

int pclose(FILE *stream) {
    long pid = stream->pipe_pid;
    fclose(stream);
    return status_of(pid);
}
