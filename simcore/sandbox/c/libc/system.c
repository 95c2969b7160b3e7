#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

/* Students call it in passing, as in system("clear"), so it fails without stopping the link. */
int system(const char *command) {
    if (!command) return 0;
    fprintf(stderr, "system: a compiled program cannot run commands in the simulator: %s\n", command);
    errno = ENOSYS;
    return -1;
}
