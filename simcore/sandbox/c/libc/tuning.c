/* Calls with which a program tunes how it is run. None has an effect here. */
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

static int niceness;

int getpriority(int which, id_t who) { return niceness; }

int setpriority(int which, id_t who, int value) {
    if (value < niceness) return errno = EACCES, -1;
    return niceness = value < 19 ? value : 19, 0;
}

int nice(int more) { return setpriority(0, 0, niceness + more) ? (errno = EPERM, -1) : niceness; }

int sched_getscheduler(pid_t pid) { return SCHED_OTHER; }
int sched_get_priority_min(int policy) { return policy == SCHED_FIFO || policy == SCHED_RR; }
int sched_get_priority_max(int policy) { return 99 * sched_get_priority_min(policy); }

int mlock(const void *start, size_t size) { return 0; }
int munlock(const void *start, size_t size) { return 0; }
int posix_fadvise(int fd, off_t start, off_t size, int advice) { return 0; }
void sync(void) {}
