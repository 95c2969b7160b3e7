/* system and popen. The command runs in the lab's shell. */
#include <errno.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "host.h"
#include "stdio_impl.h"

static long start(const char *command, long input, long output) {
    return __spawn("sh", (char *[]){"sh", "-c", (char *)command, NULL}, environ, input, output);
}

static int status_of(long pid) {
    int status;
    return pid < 0 || waitpid(pid, &status, 0) < 0 ? -1 : status;
}

int system(const char *command) { return command ? status_of(start(command, 0, 1)) : 1; }

FILE *popen(const char *command, const char *mode) {
    int ends[2], writes = *mode == 'w';
    if (!writes && *mode != 'r') return errno = EINVAL, NULL;
    if (pipe(ends)) return NULL;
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
