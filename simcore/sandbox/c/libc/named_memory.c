/* Shared memory and semaphores that have a name. Each is a hidden file in the node's /tmp. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <semaphore.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <sys/stat.h>
#include <unistd.h>

#include "host.h"

struct path { char text[NAME_MAX + 16]; };

static char *locate(struct path *path, const char *kind, const char *name) {
    name += strspn(name, "/");
    if (!*name || strchr(name, '/') || strlen(name) > NAME_MAX - 8) return errno = EINVAL, NULL;
    strcpy(stpcpy(stpcpy(path->text, "/tmp/."), kind), name);
    return path->text;
}

static int open_named(const char *kind, const char *name, int flags, mode_t mode) {
    struct path path;
    int fd = locate(&path, kind, name) ? open(path.text, flags, mode) : -1;
    if (fd >= 0) host_claim_file(fd);
    return fd;
}

static int unlink_named(const char *kind, const char *name) {
    struct path path;
    return locate(&path, kind, name) ? unlink(path.text) : -1;
}

int shm_open(const char *name, int flags, mode_t mode) { return open_named("shm.", name, flags, mode); }
int shm_unlink(const char *name) { return unlink_named("shm.", name); }

/* A process has each at one address, which is how its threads know it. */
static struct opened { struct opened *next; ino_t file; sem_t *semaphore; } *opened;

static sem_t *map_semaphore(int fd, unsigned value) {
    struct stat file;
    if (fstat(fd, &file)) return SEM_FAILED;
    for (struct opened *each = opened; each; each = each->next)
        if (each->file == file.st_ino) return each->semaphore;
    sem_t first;
    if (!file.st_size && (sem_init(&first, 1, value) || write(fd, &first, sizeof first) < 0))
        return SEM_FAILED;
    sem_t *semaphore = mmap(NULL, sizeof first, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    struct opened *new = malloc(sizeof *new);
    if (semaphore == MAP_FAILED || !new) return SEM_FAILED;
    *new = (struct opened){opened, file.st_ino, semaphore};
    return (opened = new)->semaphore;
}

sem_t *sem_open(const char *name, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    mode_t mode = flags & O_CREAT ? va_arg(rest, mode_t) : 0;
    unsigned value = flags & O_CREAT ? va_arg(rest, unsigned) : 0;
    va_end(rest);
    int fd = open_named("sem.", name, O_RDWR | flags & (O_CREAT | O_EXCL), mode);
    if (fd < 0) return SEM_FAILED;
    sem_t *semaphore = map_semaphore(fd, value);
    close(fd);
    return semaphore;
}

int sem_close(sem_t *semaphore) { return 0; }
int sem_unlink(const char *name) { return unlink_named("sem.", name); }

/* System V's segments. The number of one is its key, or for IPC_PRIVATE one that is not in use. */

static struct path name_of(int id) {
    struct path name;
    return sprintf(name.text, "%x", id), name;
}

int shmget(key_t key, size_t size, int flags) {
    int how = O_RDWR | (flags & IPC_CREAT ? O_CREAT : 0) | (flags & IPC_EXCL ? O_EXCL : 0), fd;
    if (key == IPC_PRIVATE) how |= O_CREAT | O_EXCL;
    int id = key == IPC_PRIVATE ? INT_MAX : key & INT_MAX;
    while ((fd = open_named("sysv.", name_of(id).text, how, 0600)) < 0 && !key && errno == EEXIST) id--;
    if (fd < 0) return -1;
    off_t has = lseek(fd, 0, SEEK_END);
    int error = has ? (size > has ? EINVAL : 0) : ftruncate(fd, size) ? errno : 0;
    close(fd);
    return error ? (errno = error, -1) : id;
}

void *shmat(int id, const void *address, int flags) {
    int fd = address ? -1 : open_named("sysv.", name_of(id).text, O_RDWR, 0);
    if (fd < 0) return errno = EINVAL, MAP_FAILED;
    void *start = mmap(NULL, lseek(fd, 0, SEEK_END), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    return close(fd), start;
}

int shmdt(const void *start) { return munmap((void *)start, 1); }

int shmctl(int id, int command, struct shmid_ds *unused) {
    return command == IPC_RMID ? unlink_named("sysv.", name_of(id).text) : (errno = ENOSYS, -1);
}

key_t ftok(const char *path, int project) {
    struct stat file;
    return stat(path, &file) ? -1 : (project & 0xff) << 24 | (file.st_ino & 0xffffff);
}
