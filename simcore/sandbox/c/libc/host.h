/* The calls on the host that the C library makes. WASI's give an error number of their own. */
#include <stddef.h>
#include <stdint.h>

#define WASI(name) \
    __attribute__((import_module("wasi_snapshot_preview1"), import_name(#name))) int wasi_##name
#define HOST(name) __attribute__((import_module("batchlab"), import_name(#name))) long host_##name

enum { WASI_ROOT = 3, WASI_AGAIN = 6, WASI_INTERRUPTED = 27, WASI_UNSUPPORTED = 58 };
enum { WASI_PIPE = 0, WASI_DEVICE = 2, WASI_FOLDER = 3, WASI_FILE = 4, WASI_LINK = 7 };
enum { WASI_READ = 1 << 1, WASI_SEEK = 1 << 2, WASI_WRITE = 1 << 6 };

struct wasi_stat { uint64_t device, number, kind, links, size, read_at, changed_at, created_at; };
struct wasi_descriptor { uint8_t kind; uint16_t flags; uint64_t rights, inherited; };
struct wasi_entry { uint64_t next, number; uint32_t name_size; uint8_t kind; };

WASI(args_sizes_get)(size_t *count, size_t *size);
WASI(args_get)(char **table, char *text);
WASI(environ_sizes_get)(size_t *count, size_t *size);
WASI(environ_get)(char **table, char *text);
WASI(clock_time_get)(int clock, uint64_t precision, uint64_t *time);
WASI(random_get)(void *buffer, size_t size);
WASI(sched_yield)(void);
WASI(proc_exit)(int status);
WASI(fd_close)(int fd);
WASI(fd_read)(int fd, const void *vector, size_t count, size_t *done);
WASI(fd_write)(int fd, const void *vector, size_t count, size_t *done);
WASI(fd_pread)(int fd, const void *vector, size_t count, int64_t at, size_t *done);
WASI(fd_pwrite)(int fd, const void *vector, size_t count, int64_t at, size_t *done);
WASI(fd_seek)(int fd, int64_t offset, int whence, size_t *position);
WASI(fd_sync)(int fd);
WASI(fd_fdstat_get)(int fd, struct wasi_descriptor *);
WASI(fd_fdstat_set_flags)(int fd, int flags);
WASI(fd_filestat_get)(int fd, struct wasi_stat *);
WASI(fd_filestat_set_size)(int fd, int64_t size);
WASI(fd_readdir)(int fd, void *buffer, size_t size, int64_t cookie, size_t *done);
WASI(path_open)(int folder, int follow, const char *, size_t, int how, uint64_t rights,
                uint64_t inherited, int flags, int *fd);
WASI(path_filestat_get)(int folder, int follow, const char *, size_t, struct wasi_stat *);
WASI(path_create_directory)(int folder, const char *, size_t);
WASI(path_remove_directory)(int folder, const char *, size_t);
WASI(path_unlink_file)(int folder, const char *, size_t);
WASI(path_rename)(int folder, const char *, size_t, int new_folder, const char *, size_t);
WASI(path_link)(int folder, int follow, const char *, size_t, int new_folder, const char *, size_t);
WASI(path_symlink)(const char *target, size_t, int folder, const char *, size_t);
WASI(path_readlink)(int folder, const char *, size_t, char *buffer, size_t room, size_t *done);

/* Those of simcore/sandbox/wasm/libc.py. */
struct identity { long pid, cpus, node_cpus, node_memory; char host[64]; uint8_t cpu_mask[128]; };
HOST(identify)(struct identity *);
struct permissions { long mode, owner, allowed; };
HOST(permissions)(const char *path, size_t, long follow, struct permissions *);
HOST(chmod)(const char *path, size_t, long mode);
HOST(out_of_memory)(long missing);
HOST(crash_with)(int signal);
HOST(duplicate)(int fd, int new_fd, size_t *given);
HOST(count_parameters)(void *function);
HOST(handle_signals_on)(void *stack, void *thread_locals);

/* Those of simcore/sandbox/wasm/processes.py. */
enum { POLL_CHILD = 2, POLL_SIGNAL = 3, NEVER = -1 };
struct poll_item { long kind, subject, is_ready; };
HOST(poll)(struct poll_item *, long count, long until);
HOST(pipe)(long ends[2]);
HOST(spawn)(const char *strings, size_t, long argc, long input, long output, long errors);
HOST(reap)(long pid);
HOST(kill)(long pid, long signal);
HOST(set_signal)(long signal, long action);
HOST(take_signal)(void);
HOST(set_alarm)(long delay, long interval);

/* Those of forks.py and sharing.py. */
HOST(fork)(void);
HOST(hand_over)(long pid);
HOST(create_shared)(long key, long size);
HOST(attach_shared)(long key, void *address);

/* Those of shared_files.py. */
HOST(lock_file)(long fd, long how, long start, long size);
HOST(rival_lock)(long fd, long how, long start, long size, long found[4]);
HOST(map_file)(long fd, long offset, long size, long writes);
HOST(claim_file)(long fd);
HOST(sync_files)(void);

/* Between the files of this library. */
long __file_call(long number, long, long, long, long, long);
long __lock_whole(int fd, int operation);
long __lock_part(int fd, int command, void *lock);
long __linux_result(int wasi_error, long result);
long __checked(long host_result);
long __spawn(const char *path, char *const argv[], char *const envp[], long input, long output);
long __adopt(long pid);
int __has_room_for_child(void);
void __forget_children(void);
extern int __parent, __has_shared_locks;
_Noreturn void __die_by(int signal);
void __lock(volatile int *);
void __unlock(volatile int *);
