/* Linux's system calls on files. WASI has no working directory, so paths are made whole here. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include "host.h"
#include "kstat.h"

enum { MOST_DESCRIPTORS = 1024, CREATE = 1, FOLDER = 2, EXCLUSIVE = 4, TRUNCATE = 8, APPEND = 1 };

static char *working_directory;
static long listed_up_to[MOST_DESCRIPTORS];

static const char *directory(void) {
    if (!working_directory) working_directory = strdup(getenv("PWD") ? getenv("PWD") : "/");
    return working_directory;
}

/* A path as WASI takes it. One that is empty or too long is given as one that fails alike. */
struct path { int folder; size_t size; char text[PATH_MAX + 2]; };
#define PATH(path) (path).folder, (path).text, (path).size

static void locate(struct path *path, int folder, const char *name) {
    const char *base = folder == AT_FDCWD && *name != '/' ? directory() : "";
    path->folder = folder == AT_FDCWD || *name == '/' ? WASI_ROOT : folder;
    path->size = strlen(base) + !!*base + strlen(name);
    if (path->size > PATH_MAX) path->size = PATH_MAX + 1;
    else strcpy(stpcpy(stpcpy(path->text, base), *base ? "/" : ""), name);
}

static long open_file(const struct path *path, int flags) {
    int fd, access = flags & O_ACCMODE;
    int how = (flags & O_CREAT ? CREATE : 0) | (flags & O_DIRECTORY ? FOLDER : 0) |
              (flags & O_EXCL ? EXCLUSIVE : 0) | (flags & O_TRUNC ? TRUNCATE : 0);
    uint64_t rights = (access != O_WRONLY ? WASI_READ : 0) | (access != O_RDONLY ? WASI_WRITE : 0);
    int error = wasi_path_open(path->folder, 1, path->text, path->size, how, rights, 0,
                               flags & O_APPEND ? APPEND : 0, &fd);
    if (!error) listed_up_to[fd] = 0;
    return __linux_result(error, fd);
}

static long describe(int error, const struct wasi_stat *found, struct kstat *out) {
    static const mode_t modes[] = {
        [WASI_PIPE] = S_IFIFO | 0600, [WASI_DEVICE] = S_IFCHR | 0620, [WASI_FOLDER] = S_IFDIR | 0755,
        [WASI_FILE] = S_IFREG | 0644, [WASI_LINK] = S_IFLNK | 0777,
    };
    if (error) return __linux_result(error, 0);
    *out = (struct kstat){1, found->number, modes[found->kind], found->links, getuid(), getgid(),
                          .st_size = found->size, .st_blksize = 4096,
                          .st_blocks = (found->size + 511) / 512};
    out->st_atime_sec = out->st_mtime_sec = out->st_ctime_sec = found->changed_at / 1000000000;
    out->st_atime_nsec = out->st_mtime_nsec = out->st_ctime_nsec = found->changed_at % 1000000000;
    return 0;
}

static long describe_path(const struct path *path, int follow, struct kstat *out) {
    struct wasi_stat found;
    int error = wasi_path_filestat_get(path->folder, follow, path->text, path->size, &found);
    return describe(error, &found, out);
}

static struct permissions permissions_of(const struct path *path, int follow, mode_t usual) {
    struct permissions found = {usual & 07777, getuid(), R_OK | W_OK};
    if (path->folder == WASI_ROOT) host_permissions(path->text, path->size, follow, &found);
    return found;
}

static long describe_fully(const struct path *path, int follow, struct kstat *out) {
    long error = describe_path(path, follow, out);
    if (error) return error;
    struct permissions found = permissions_of(path, follow, out->st_mode);
    out->st_mode = out->st_mode & S_IFMT | found.mode & 07777;
    out->st_uid = out->st_gid = found.owner;
    return 0;
}

static long change_mode(const struct path *path, mode_t mode) {
    if (path->folder != WASI_ROOT) return -ENOTSUP;
    return __linux_result(-host_chmod(path->text, path->size, mode), 0);
}

/* What has just been made has every permission that the umask allows, but for running a file. */
static long restrict_mode(const struct path *path, mode_t mode, long result) {
    if (result < 0) return result;
    mode_t allowed = permissions_of(path, 1, 0).mode;
    change_mode(path, mode & (allowed | (allowed & 0444) >> 2));
    return result;
}

static long change_directory(const struct path *path) {
    struct kstat found;
    long error = describe_path(path, 1, &found);
    if (error || !S_ISDIR(found.st_mode)) return error ? error : -ENOTDIR;
    char *real = realpath(path->text, NULL);
    if (!real) return -errno;
    free(working_directory);
    working_directory = real;
    return 0;
}

static long list(int fd, char *out, size_t room) {
    static const unsigned char kinds[] = {
        [WASI_DEVICE] = DT_CHR, [WASI_FOLDER] = DT_DIR, [WASI_FILE] = DT_REG, [WASI_LINK] = DT_LNK,
    };
    char listing[1024];
    size_t size, at = 0, filled = 0;
    int error = wasi_fd_readdir(fd, listing, sizeof listing, listed_up_to[fd], &size);
    for (struct wasi_entry entry; !error && at + sizeof entry <= size; at += entry.name_size) {
        memcpy(&entry, listing + at, sizeof entry);
        at += sizeof entry;
        size_t length = (offsetof(struct dirent, d_name) + entry.name_size + 8) & ~7;
        if (at + entry.name_size > size || filled + length > room) break;
        struct dirent *given = memset(out + filled, 0, length);
        given->d_ino = entry.number;
        given->d_off = listed_up_to[fd] = entry.next;
        given->d_reclen = length;
        given->d_type = kinds[entry.kind];
        memcpy(given->d_name, listing + at, entry.name_size);
        filled += length;
    }
    return __linux_result(error, filled);
}

/* The host moves a limited number of bytes at once. Linux moves all that a file can give or take. */
static long transfer(int is_write, int fd, char *data, size_t size, long position) {
    size_t total = 0, done;
    do {
        struct iovec piece = {data + total, size - total};
        int error = position < 0
            ? (is_write ? wasi_fd_write : wasi_fd_read)(fd, &piece, 1, &done)
            : (is_write ? wasi_fd_pwrite : wasi_fd_pread)(fd, &piece, 1, position + total, &done);
        if (error == WASI_INTERRUPTED) return transfer(is_write, fd, data, size, position);
        if (error) return total ? total : __linux_result(error, 0);
        total += done;
    } while (total < size && done >= 1 << 20);
    return total;
}

/* The C++ library holds output back while it does not know whether an exception will be caught. */
weak int __hold_output(int fd, const struct iovec *pieces, int count) { return 0; }

static long write_pieces(int fd, const struct iovec *pieces, int count) {
    size_t done = 0;
    if (__hold_output(fd, pieces, count)) {
        while (count--) done += pieces[count].iov_len;
        return done;
    }
    if (count == 1) return transfer(1, fd, pieces->iov_base, pieces->iov_len, -1);
    int error = wasi_fd_write(fd, pieces, count, &done);
    return __linux_result(error, done);
}

static long control(int fd, int command, long argument) {
    struct wasi_descriptor found;
    int error = wasi_fd_fdstat_get(fd, &found);
    if (error) return __linux_result(error, 0);
    switch (command) {
    case F_GETFL: return O_RDWR | (found.flags & APPEND ? O_APPEND : 0);
    case F_SETFL: return __linux_result(wasi_fd_fdstat_set_flags(fd, !!(argument & O_APPEND)), 0);
    case F_GETFD:
    case F_SETFD: return 0;
    case TIOCGWINSZ:
        if (found.kind != WASI_DEVICE || found.rights & WASI_SEEK) return -ENOTTY;
        *(struct winsize *)argument = (struct winsize){24, 80};
        return 0;
    }
    return -EINVAL;
}

static long path_call(long number, int folder, const char *name, long c, long d, long e) {
    struct path path, other;
    struct kstat found;
    size_t size;
    if (!name) return -EFAULT;
    if (!*name) return -ENOENT;
    locate(&path, folder, name);
    switch (number) {
    case SYS_openat:
        if (!(c & O_CREAT) || d == 0666 || !describe_path(&path, 1, &found)) return open_file(&path, c);
        return restrict_mode(&path, d, open_file(&path, c));
    case SYS_fchmodat: return change_mode(&path, c);
    case SYS_newfstatat: return describe_fully(&path, !(d & AT_SYMLINK_NOFOLLOW), (void *)c);
    case SYS_faccessat:
        return describe_path(&path, 1, &found) ?: c & ~permissions_of(&path, 1, 0).allowed ? -EACCES : 0;
    case SYS_chdir: return change_directory(&path);
    case SYS_mkdirat:
        return restrict_mode(&path, c, __linux_result(wasi_path_create_directory(PATH(path)), 0));
    case SYS_unlinkat:
        if (c & AT_REMOVEDIR) return __linux_result(wasi_path_remove_directory(PATH(path)), 0);
        return __linux_result(wasi_path_unlink_file(PATH(path)), 0);
    case SYS_symlinkat:
        return __linux_result(wasi_path_symlink((char *)c, strlen((char *)c), PATH(path)), 0);
    case SYS_readlinkat: {
        int error = wasi_path_readlink(PATH(path), (char *)c, d, &size);
        return __linux_result(error, size);
    }
    }
    locate(&other, c, (char *)d);
    if (number == SYS_renameat2) return __linux_result(wasi_path_rename(PATH(path), PATH(other)), 0);
    return __linux_result(wasi_path_link(path.folder, 0, path.text, path.size, PATH(other)), 0);
}

/* port/syscall_arch.h says which calls come here. */
long __stream_call(long number, long a, long b, long c) {
    size_t done;
    int error;
    switch (number) {
    case SYS_read: return transfer(0, a, (char *)b, c, -1);
    case SYS_write: return write_pieces(a, &(struct iovec){(void *)b, c}, 1);
    case SYS_writev: return write_pieces(a, (void *)b, c);
    case SYS_lseek:
        if (a >= 0 && a < MOST_DESCRIPTORS) listed_up_to[a] = b;
        error = wasi_fd_seek(a, b, c, &done);
        return __linux_result(error, done);
    case SYS_close: return __linux_result(wasi_fd_close(a), 0);
    case SYS_ioctl: return b == TIOCGWINSZ ? control(a, b, c) : -ENOTTY;
    }
    return -ENOSYS;
}

long __file_call(long number, long a, long b, long c, long d, long e) {
    size_t done;
    int error;
    struct wasi_stat found;
    switch (number) {
    case SYS_pread64:
    case SYS_pwrite64: return d < 0 ? -EINVAL : transfer(number == SYS_pwrite64, a, (char *)b, c, d);
    case SYS_readv: error = wasi_fd_read(a, (void *)b, c, &done); return __linux_result(error, done);
    case SYS_dup:
    case SYS_dup3:
        error = host_duplicate(a, number == SYS_dup ? -1 : b, &done);
        return __linux_result(error, done);
    case SYS_fsync:
    case SYS_fdatasync: return __linux_result(wasi_fd_sync(a), 0);
    case SYS_ftruncate: return __linux_result(wasi_fd_filestat_set_size(a, b), 0);
    case SYS_truncate: {
        long fd = path_call(SYS_openat, AT_FDCWD, (char *)a, O_WRONLY, 0, 0);
        if (fd < 0) return fd;
        error = wasi_fd_filestat_set_size(fd, b);
        wasi_fd_close(fd);
        return __linux_result(error, 0);
    }
    case SYS_fstat: return describe(wasi_fd_filestat_get(a, &found), &found, (void *)b);
    case SYS_flock: return __lock_whole(a, b);
    case SYS_fcntl: return b >= F_GETLK && b <= F_SETLKW ? __lock_part(a, b, (void *)c) : control(a, b, c);
    case SYS_getdents64: return a < 0 || a >= MOST_DESCRIPTORS ? -EBADF : list(a, (char *)b, c);
    case SYS_getcwd:
        if (strlen(directory()) >= b) return -ERANGE;
        return stpcpy((char *)a, directory()) - (char *)a + 1;
    case SYS_chdir: return path_call(number, AT_FDCWD, (char *)a, 0, 0, 0);
    case SYS_symlinkat: return path_call(number, b, (char *)c, a, 0, 0);
    case SYS_openat:
    case SYS_newfstatat:
    case SYS_faccessat:
    case SYS_fchmodat:
    case SYS_mkdirat:
    case SYS_unlinkat:
    case SYS_readlinkat:
    case SYS_renameat2:
    case SYS_linkat: return path_call(number, a, (char *)b, c, d, e);
    }
    return -ENOSYS;
}
