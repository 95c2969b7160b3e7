/* Linux's system calls, as musl makes them, on top of the host's. Files are in files.c. */
#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/sysinfo.h>
#include <sys/times.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#include "futex.h"
#include "host.h"

#define SECOND 1000000000L
#define STUDENT 1000
#define CACHE_LINE_SIZE 190 /* see include/unistd.h */

void __batchlab_wait(volatile int *address, int while_value);
void __batchlab_wake(volatile int *address);
size_t __heap_peak(void);

int __parent = 1, __has_shared_locks;

static struct identity identity(void) {
    struct identity found;
    host_identify(&found);
    return found;
}

static long now(int clock) {
    uint64_t time;
    wasi_clock_time_get(clock <= CLOCK_THREAD_CPUTIME_ID ? clock : CLOCK_MONOTONIC, 1, &time);
    return time;
}

static long sleep_for(int flags, const struct timespec *time, struct timespec *rest) {
    if (time->tv_sec < 0 || time->tv_nsec < 0 || time->tv_nsec >= SECOND) return -EINVAL;
    long seconds = time->tv_sec < 1L << 32 ? time->tv_sec : 1L << 32;
    long until = seconds * SECOND + time->tv_nsec + (flags & TIMER_ABSTIME ? 0 : now(CLOCK_REALTIME));
    host_poll(NULL, 0, until);
    long left = until - now(CLOCK_REALTIME);
    if (left > 0 && rest) *rest = (struct timespec){left / SECOND, left % SECOND};
    return left > 0 ? -EINTR : 0;
}

static long usage(int who, struct rusage *used) {
    *used = (struct rusage){0};
    if (who == RUSAGE_CHILDREN) return 0;
    long time = now(who == RUSAGE_THREAD ? CLOCK_THREAD_CPUTIME_ID : CLOCK_PROCESS_CPUTIME_ID);
    used->ru_utime = (struct timeval){time / SECOND, time % SECOND / 1000};
    used->ru_maxrss = 1400 + __heap_peak() / 1024;
    return 0;
}

static long name_system(struct utsname *name) {
    *name = (struct utsname){"Linux", "", "5.14.0", "#1 SMP", "x86_64"};
    strcpy(name->nodename, identity().host);
    return 0;
}

int __allowed_cpus(size_t size, cpu_set_t *set) {
    struct identity self = identity();
    memset(set, 0, size);
    memcpy(set, self.cpu_mask, size < sizeof self.cpu_mask ? size : sizeof self.cpu_mask);
    return 0;
}

long sysconf(int name) {
    switch (name) {
    case _SC_NPROCESSORS_CONF:
    case _SC_NPROCESSORS_ONLN: return identity().node_cpus;
    case _SC_PHYS_PAGES:
    case _SC_AVPHYS_PAGES: return identity().node_memory / 4096;
    case _SC_PAGESIZE: return 4096;
    case _SC_CLK_TCK: return 100;
    case _SC_OPEN_MAX: return 1024;
    case _SC_ARG_MAX: return 2 << 20;
    case _SC_HOST_NAME_MAX: return 64;
    case _SC_LINE_MAX: return 2048;
    case _SC_THREAD_STACK_MIN: return 16384;
    case CACHE_LINE_SIZE: return 64;
    }
    errno = EINVAL;
    return -1;
}

/* Such pages are no longer this process's own, so they are never given back to malloc. */
static struct shared { struct shared *next; char *start; } *shared;

static long map_shared(long key, size_t size) {
    enum { PAGE = 65536 };
    struct shared *new = malloc(sizeof *new);
    if (key < 0 || !new || !(new->start = aligned_alloc(PAGE, size + PAGE - 1 & -PAGE))) return -ENOMEM;
    host_attach_shared(key, new->start);
    new->next = shared;
    return (long)(shared = new)->start;
}

static long unmap(char *start) {
    for (struct shared *each = shared; each; each = each->next)
        if (each->start == start) return __linux_result(-host_sync_files(), 0);
    return free(start), 0;
}

static long map(size_t size, int protection, int flags, int fd, long offset) {
    int is_file = !(flags & MAP_ANONYMOUS);
    if (!size || flags & MAP_FIXED) return -EINVAL;
    if (!is_file && flags & MAP_SHARED) return map_shared(host_create_shared(0, size), size);
    if (flags & MAP_SHARED) {
        long key = host_map_file(fd, offset, size, protection & PROT_WRITE);
        if (key >= 0) return map_shared(key, size);
        if (protection & PROT_WRITE) return __linux_result(-key, 0);
    }
    char *start = aligned_alloc(4096, size);
    if (!start) return -ENOMEM;
    memset(start, 0, size);
    if (is_file && pread(fd, start, size, offset) < 0) {
        free(start);
        return -errno;
    }
    return (long)start;
}

/* The threads library's own looks for races among the last accesses. */
weak void __review_log(void) {}

/* port/syscall_arch.h says which calls come here. */
long __basic_call(long number, long a, long b, long c) {
    switch (number) {
    case SYS_clock_gettime: {
        long time = now(a);
        *(struct timespec *)b = (struct timespec){time / SECOND, time % SECOND};
        return 0;
    }
    case SYS_uname: return name_system((void *)a);
    case SYS_getpid: return identity().pid;
    case SYS_sched_yield: return wasi_sched_yield();
    case SYS_futex:
        if ((b & ~FUTEX_PRIVATE) == FUTEX_WAIT) __batchlab_wait((void *)a, c);
        else __batchlab_wake((void *)a);
        return 0;
    case SYS_exit:
    case SYS_exit_group: __review_log(); return wasi_proc_exit(a);
    }
    return -ENOSYS;
}

long __other_call(long number, long a, long b, long c, long d, long e, long f) {
    switch (number) {
    case SYS_clock_getres:
        if (b) *(struct timespec *)b = (struct timespec){0, 1};
        return 0;
    case SYS_nanosleep: return sleep_for(0, (void *)a, (void *)b);
    case SYS_clock_nanosleep: return sleep_for(b, (void *)c, (void *)d);
    case SYS_times:
        if (a) *(struct tms *)a = (struct tms){now(CLOCK_PROCESS_CPUTIME_ID) / (SECOND / 100)};
        return now(CLOCK_MONOTONIC) / (SECOND / 100);
    case SYS_getrusage: return usage(a, (void *)b);
    case SYS_prlimit64: {
        rlim_t most = b == RLIMIT_STACK ? 8 << 20 : b == RLIMIT_NOFILE ? 1024 : RLIM_INFINITY;
        if (d) *(struct rlimit *)d = (struct rlimit){most, most};
        return c && ((struct rlimit *)c)->rlim_cur != most ? -EPERM : 0;
    }
    case SYS_sysinfo: {
        long memory = identity().node_memory;
        *(struct sysinfo *)a = (struct sysinfo){.totalram = memory, .freeram = memory, .mem_unit = 1};
        return 0;
    }
    case SYS_getppid: return __parent;
    case SYS_getuid:
    case SYS_geteuid:
    case SYS_getgid:
    case SYS_getegid: return STUDENT;
    case SYS_kill:
        return a && a != identity().pid ? __linux_result(-host_kill(a, b), 0) : b ? raise(b) : 0;
    case SYS_getrandom: return __linux_result(wasi_random_get((void *)a, b), b);
    case SYS_mmap: return map(b, c, d, e, f);
    case SYS_msync: return __linux_result(-host_sync_files(), 0);
    case SYS_madvise: return 0;
    case SYS_munmap: return unmap((void *)a);
    }
    return __file_call(number, a, b, c, d, e);
}

long __linux_result(int wasi_error, long result) {
    static const unsigned char errors[] = {
        [2] = EACCES, [6] = EAGAIN, [8] = EBADF, [10] = EBUSY, [19] = EDQUOT, [20] = EEXIST,
        [22] = EFBIG, [25] = EILSEQ, [27] = EINTR, [28] = EINVAL, [31] = EISDIR, [32] = ELOOP,
        [33] = EMFILE, [37] = ENAMETOOLONG, [44] = ENOENT, [45] = ENOEXEC, [51] = ENOSPC,
        [52] = ENOSYS, [54] = ENOTDIR, [55] = ENOTEMPTY, [58] = ENOTSUP, [60] = ENXIO,
        [63] = EPERM, [64] = EPIPE, [70] = ESPIPE, [71] = ESRCH, [75] = EXDEV,
    };
    if (!wasi_error) return result;
    return wasi_error < sizeof errors && errors[wasi_error] ? -errors[wasi_error] : -EIO;
}

/* musl's setrlimit names this, for kernels that lack prlimit64. */
void __synccall(void (*call)(void *), void *argument) { call(argument); }
