/* flock, and the locks of fcntl. */
#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "host.h"

/* The lab cannot wake a caller that waits, so it asks again and again. */
static long take(int fd, int how, long start, long size, int waits) {
    enum { LONGEST_NAP = 200000000 };
    for (struct timespec nap = {0, 1000000};;) {
        long result = host_lock_file(fd, how, start, size);
        if (result != -WASI_AGAIN || !waits) return __linux_result(-result, 0);
        if (nanosleep(&nap, NULL)) return -EINTR;
        if (nap.tv_nsec < LONGEST_NAP) nap.tv_nsec += nap.tv_nsec / 2;
    }
}

long __lock_whole(int fd, int operation) {
    int kind = operation & ~LOCK_NB;
    int how = kind == LOCK_SH ? F_RDLCK : kind == LOCK_EX ? F_WRLCK : kind == LOCK_UN ? F_UNLCK : -1;
    return take(fd, how, -1, 0, !(operation & LOCK_NB));
}

long __lock_part(int fd, int command, void *given) {
    struct flock *lock = given;
    struct stat file;
    long start = lock->l_start + (lock->l_len < 0 ? lock->l_len : 0), found[4];
    long size = lock->l_len < 0 ? -lock->l_len : lock->l_len;
    if (lock->l_whence == SEEK_CUR) start += lseek(fd, 0, SEEK_CUR);
    if (lock->l_whence == SEEK_END && !fstat(fd, &file)) start += file.st_size;
    if (start < 0) return -EINVAL;
    if (command != F_GETLK) return take(fd, lock->l_type, start, size, command == F_SETLKW);
    long error = host_rival_lock(fd, lock->l_type, start, size, found);
    if (!error && (lock->l_type = found[0]) != F_UNLCK)
        *lock = (struct flock){found[0], SEEK_SET, found[1], found[2], found[3]};
    return __linux_result(-error, 0);
}
