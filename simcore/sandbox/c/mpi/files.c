/* MPI-IO, on ordinary file descriptors. */
#include "internal.h"
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

struct mpi_file {
    int mark, fd, mode, is_atomic;
    char *path;
    MPI_Comm comm;
    MPI_Errhandler handler;
    MPI_Datatype unit, pattern; /* the view's etype and filetype */
    long displacement, position;
    long shared_position; /* rank 0's counts, and the others reach it through `window` */
    MPI_Win window;
    MPI_Status begun; /* of a split collective */
};
static MPI_Errhandler default_handler = MPI_ERRORS_RETURN;

static void blame(MPI_File file) {
    bool is_open = IS_A(file, FILE_MARK);
    __mpi_blame("file", is_open ? file->path : "MPI_FILE_NULL",
                is_open ? file->handler : default_handler, is_open ?
                        (void *)file : &default_handler);
}
#define OPEN_FILE ENTER; blame(file); REQUIRE(IS_A(file, FILE_MARK), MPI_ERR_FILE)

MPI_Status *__mpi_begun(MPI_File file) {
    static MPI_Status none;
    return IS_A(file, FILE_MARK) ? &file->begun : &none;
}

static int code_of_errno(void) {
    switch (errno) {
    case ENOENT: return MPI_ERR_NO_SUCH_FILE;
    case EEXIST: return MPI_ERR_FILE_EXISTS;
    case EACCES: return MPI_ERR_ACCESS;
    case ENOSPC: return MPI_ERR_NO_SPACE;
    case EDQUOT: return MPI_ERR_QUOTA;
    case EISDIR: case ENOTDIR: case ENAMETOOLONG: return MPI_ERR_BAD_FILE;
    default: return MPI_ERR_IO;
    }
}
#define SYSTEM(call) REQUIRE((call) >= 0, code_of_errno())

/* Gives every rank the outcome of what rank 0 has done for all. */
static int agree(MPI_Comm comm, bool has_failed) {
    int own = has_failed ? code_of_errno() : MPI_SUCCESS, code;
    TRY(MPI_Allreduce(&own, &code, 1, MPI_INT, MPI_MAX, comm));
    return code ? __mpi_fail(code) : MPI_SUCCESS;
}

static int move_shared(MPI_File file, MPI_Op op, long amount, long *before) {
    TRY(MPI_Fetch_and_op(&amount, before, MPI_LONG, 0, 0, op, file->window));
    return MPI_Win_flush_all(file->window);
}

int MPI_File_open(MPI_Comm comm, const char *path, int mode, MPI_Info info, MPI_File *handle) {
    ENTER;
    blame(*handle = MPI_FILE_NULL);
    COMM(comm);
    int access = mode & (MPI_MODE_RDONLY | MPI_MODE_WRONLY | MPI_MODE_RDWR);
    REQUIRE(access && !(access & (access - 1)), MPI_ERR_AMODE);
    REQUIRE(access != MPI_MODE_RDONLY || !(mode & (MPI_MODE_CREATE | MPI_MODE_EXCL)),
            MPI_ERR_AMODE);
    int flags = access == MPI_MODE_RDONLY ? O_RDONLY : access == MPI_MODE_WRONLY ? O_WRONLY : O_RDWR;
    int creation = (mode & MPI_MODE_CREATE ? O_CREAT : 0) | (mode & MPI_MODE_EXCL ? O_EXCL : 0);
    TRY(MPI_Barrier(comm));
    int fd = comm->rank ? 0 : open(path, flags | creation, 0666);
    TRY(agree(comm, fd < 0));
    if (comm->rank) SYSTEM(fd = open(path, flags));
    MPI_File file = NEW(struct mpi_file, 1);
    MPI_Datatype byte = __mpi_type(MPI_BYTE);
    *file = (struct mpi_file){FILE_MARK, fd, mode, false, strdup(path), NULL, default_handler,
            byte, byte};
    if (mode & MPI_MODE_APPEND) file->position = file->shared_position = lseek(fd, 0, SEEK_END);
    TRY(MPI_Comm_create_group(comm, comm->group, 0, &file->comm));
    TRY(MPI_Win_create(&file->shared_position, sizeof(long), 1, NULL, comm, &file->window));
    return *handle = file, MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, file->window);
}

int MPI_File_close(MPI_File *handle) {
    MPI_File file = *handle;
    OPEN_FILE;
    close(file->fd);
    TRY(MPI_Win_free(&file->window));
    if (file->mode & MPI_MODE_DELETE_ON_CLOSE)
        TRY(agree(file->comm, !file->comm->rank && unlink(file->path)));
    MPI_Comm_free(&file->comm), __mpi_drop_type(file->unit), __mpi_drop_type(file->pattern);
    file->mark = 0, free(file->path), free(file);
    return *handle = MPI_FILE_NULL, MPI_SUCCESS;
}

int MPI_File_delete(const char *path, MPI_Info info) {
    ENTER;
    blame(MPI_FILE_NULL);
    SYSTEM(unlink(path));
    return MPI_SUCCESS;
}

int MPI_File_get_size(MPI_File file, MPI_Offset *size) {
    OPEN_FILE;
    struct stat status;
    SYSTEM(fstat(file->fd, &status));
    return *size = status.st_size, MPI_SUCCESS;
}

int MPI_File_set_size(MPI_File file, MPI_Offset size) {
    OPEN_FILE;
    TRY(MPI_Barrier(file->comm));
    return agree(file->comm, !file->comm->rank && ftruncate(file->fd, size));
}

int MPI_File_preallocate(MPI_File file, MPI_Offset size) {
    OPEN_FILE;
    MPI_Offset present;
    TRY(MPI_Barrier(file->comm));
    TRY(MPI_File_get_size(file, &present));
    return MPI_File_set_size(file, GREATER(size, present));
}

int MPI_File_set_view(MPI_File file, MPI_Offset displacement, MPI_Datatype unit,
                      MPI_Datatype pattern, const char *representation, MPI_Info info) {
    OPEN_FILE;
    TYPE(unit);
    TYPE(pattern);
    REQUIRE(unit->size && pattern->committed && pattern->size % unit->size == 0, MPI_ERR_TYPE);
    REQUIRE(displacement >= 0, MPI_ERR_ARG);
    bool is_native = !strcasecmp(representation, "native") || !strcasecmp(representation,
            "internal");
    REQUIRE(is_native, MPI_ERR_UNSUPPORTED_DATAREP);
    unit->users++, pattern->users++, __mpi_drop_type(file->unit), __mpi_drop_type(file->pattern);
    file->displacement = displacement, file->unit = unit, file->pattern = pattern;
    TRY(MPI_Barrier(file->comm));
    file->position = file->shared_position = 0;
    return MPI_Barrier(file->comm);
}

/* The place in the file of a byte of the view, and how many bytes follow it without a gap. */
static struct block locate(MPI_File file, long offset, long *block, long *block_start) {
    MPI_Datatype pattern = file->pattern;
    long inside = offset % pattern->size;
    if (inside < *block_start) *block = *block_start = 0;
    while (inside >= *block_start + pattern->blocks[*block].size)
        *block_start += pattern->blocks[(*block)++].size;
    long start = file->displacement + offset / pattern->size * pattern->extent;
    struct block found = pattern->blocks[*block];
    bool is_dense = pattern->block_count == 1 && pattern->extent == pattern->size;
    inside -= *block_start;
    return (struct block){start + found.offset + inside, is_dense ? 1L << 60 : found.size - inside};
}

/* Moves `*position`, which counts the view's units, past what it has transferred. */
static int transfer(MPI_File file, long *position, const void *buffer, int count,
                    MPI_Datatype type, bool writes, MPI_Status *status) {
    DATA(buffer, count, type);
    REQUIRE(*position >= 0, MPI_ERR_ARG);
    REQUIRE(!writes || !(file->mode & MPI_MODE_RDONLY), MPI_ERR_READ_ONLY);
    REQUIRE(writes || !(file->mode & MPI_MODE_WRONLY), MPI_ERR_ACCESS);
    struct side side = {0};
    __mpi_side(&side, buffer, count, type);
    if (writes) __mpi_fill(&side);
    long done = 0, block = 0, block_start = 0, moved = file->pattern->size;
    while (done < side.size && moved > 0) {
        struct block run = locate(file, *position * file->unit->size + done, &block, &block_start);
        long size = LESSER(run.size, side.size - done);
        moved = writes ? pwrite(file->fd, side.bytes + done, size, run.offset)
                       : pread(file->fd, side.bytes + done, size, run.offset);
        done += GREATER(moved, 0);
    }
    if (!writes) __mpi_empty(&side, done);
    __mpi_close_side(&side);
    *position += done / file->unit->size;
    if (status) *status = (MPI_Status){._size = done};
    SYSTEM(moved);
    return MPI_SUCCESS;
}

static int transfer_shared(MPI_File file, const void *buffer, int count, MPI_Datatype type,
                           bool writes, MPI_Status *status) {
    DATA(buffer, count, type);
    long position;
    TRY(move_shared(file, MPI_SUM, count * type->size / file->unit->size, &position));
    return transfer(file, &position, buffer, count, type, writes, status);
}

static int transfer_ordered(MPI_File file, const void *buffer, int count, MPI_Datatype type,
                            bool writes, MPI_Status *status) {
    DATA(buffer, count, type);
    long own = count * type->size / file->unit->size, end, start;
    int last = file->comm->size - 1;
    TRY(MPI_Scan(&own, &end, 1, MPI_LONG, MPI_SUM, file->comm));
    if (file->comm->rank == last) TRY(move_shared(file, MPI_SUM, end, &start));
    TRY(MPI_Bcast(&start, 1, MPI_LONG, last, file->comm));
    return transfer(file, &(long){start + end - own}, buffer, count, type, writes, status);
}

static int together(MPI_File file, int code) {
    TRY(MPI_Barrier(file->comm));
    return code;
}

/* The transfer is over when the call returns. */
#define IMMEDIATE(position, writes) OPEN_FILE; MPI_Status status; \
    TRY(transfer(file, position, buf, count, type, writes, &status)); \
    return *request = __mpi_finished_request(status._size), MPI_SUCCESS

int MPI_File_read(MPI_File file, void *buf, int count, MPI_Datatype type, MPI_Status *status) {
    OPEN_FILE;
    return transfer(file, &file->position, buf, count, type, false, status);
}

int MPI_File_read_at(MPI_File file, MPI_Offset offset, void *buf, int count, MPI_Datatype type,
                     MPI_Status *status) {
    OPEN_FILE;
    return transfer(file, &(long){offset}, buf, count, type, false, status);
}

int MPI_File_read_all(MPI_File file, void *buf, int count, MPI_Datatype type, MPI_Status *status) {
    OPEN_FILE;
    return together(file, transfer(file, &file->position, buf, count, type, false, status));
}

int MPI_File_read_at_all(MPI_File file, MPI_Offset offset, void *buf, int count,
                         MPI_Datatype type, MPI_Status *status) {
    OPEN_FILE;
    return together(file, transfer(file, &(long){offset}, buf, count, type, false, status));
}

int MPI_File_read_shared(MPI_File file, void *buf, int count, MPI_Datatype type,
                         MPI_Status *status) {
    OPEN_FILE;
    return transfer_shared(file, buf, count, type, false, status);
}

int MPI_File_read_ordered(MPI_File file, void *buf, int count, MPI_Datatype type,
                          MPI_Status *status) {
    OPEN_FILE;
    return together(file, transfer_ordered(file, buf, count, type, false, status));
}

int MPI_File_iread(MPI_File file, void *buf, int count, MPI_Datatype type, MPI_Request *request) {
    IMMEDIATE(&file->position, false);
}

int MPI_File_iread_at(MPI_File file, MPI_Offset offset, void *buf, int count, MPI_Datatype type,
                      MPI_Request *request) {
    IMMEDIATE(&(long){offset}, false);
}

int MPI_File_write(MPI_File file, const void *buf, int count, MPI_Datatype type,
                   MPI_Status *status) {
    OPEN_FILE;
    return transfer(file, &file->position, buf, count, type, true, status);
}

int MPI_File_write_at(MPI_File file, MPI_Offset offset, const void *buf, int count,
                      MPI_Datatype type, MPI_Status *status) {
    OPEN_FILE;
    return transfer(file, &(long){offset}, buf, count, type, true, status);
}

int MPI_File_write_all(MPI_File file, const void *buf, int count, MPI_Datatype type,
                       MPI_Status *status) {
    OPEN_FILE;
    return together(file, transfer(file, &file->position, buf, count, type, true, status));
}

int MPI_File_write_at_all(MPI_File file, MPI_Offset offset, const void *buf, int count,
                          MPI_Datatype type, MPI_Status *status) {
    OPEN_FILE;
    return together(file, transfer(file, &(long){offset}, buf, count, type, true, status));
}

int MPI_File_write_shared(MPI_File file, const void *buf, int count, MPI_Datatype type,
                          MPI_Status *status) {
    OPEN_FILE;
    return transfer_shared(file, buf, count, type, true, status);
}

int MPI_File_write_ordered(MPI_File file, const void *buf, int count, MPI_Datatype type,
                           MPI_Status *status) {
    OPEN_FILE;
    return together(file, transfer_ordered(file, buf, count, type, true, status));
}

int MPI_File_iwrite(MPI_File file, const void *buf, int count, MPI_Datatype type,
                    MPI_Request *request) {
    IMMEDIATE(&file->position, true);
}

int MPI_File_iwrite_at(MPI_File file, MPI_Offset offset, const void *buf, int count,
                       MPI_Datatype type, MPI_Request *request) {
    IMMEDIATE(&(long){offset}, true);
}

int MPI_File_get_byte_offset(MPI_File file, MPI_Offset offset, MPI_Offset *place) {
    OPEN_FILE;
    REQUIRE(offset >= 0 && file->pattern->size, MPI_ERR_ARG);
    return *place = locate(file, offset * file->unit->size, &(long){0}, &(long){0}).offset,
            MPI_SUCCESS;
}

static int seek(MPI_File file, long *position, long offset, int whence) {
    if (whence == MPI_SEEK_CUR) offset += *position;
    if (whence == MPI_SEEK_END) {
        /* The first unit of the view that lies beyond the end. */
        MPI_Offset size, place, low = 0;
        TRY(MPI_File_get_size(file, &size));
        for (MPI_Offset high = size; low < high;) {
            TRY(MPI_File_get_byte_offset(file, (low + high) / 2, &place));
            if (place < size) low = (low + high) / 2 + 1;
            else high = (low + high) / 2;
        }
        offset += low;
    }
    REQUIRE(offset >= 0 && whence >= MPI_SEEK_SET && whence <= MPI_SEEK_END, MPI_ERR_ARG);
    return *position = offset, MPI_SUCCESS;
}

int MPI_File_seek(MPI_File file, MPI_Offset offset, int whence) {
    OPEN_FILE;
    return seek(file, &file->position, offset, whence);
}

int MPI_File_seek_shared(MPI_File file, MPI_Offset offset, int whence) {
    OPEN_FILE;
    TRY(MPI_Barrier(file->comm));
    return together(file, file->comm->rank ? MPI_SUCCESS : seek(file, &file->shared_position,
            offset, whence));
}

int MPI_File_get_position(MPI_File file, MPI_Offset *offset) {
    OPEN_FILE;
    return *offset = file->position, MPI_SUCCESS;
}

int MPI_File_get_position_shared(MPI_File file, MPI_Offset *offset) {
    OPEN_FILE;
    long position;
    TRY(move_shared(file, MPI_NO_OP, 0, &position));
    return *offset = position, MPI_SUCCESS;
}

int MPI_File_sync(MPI_File file) {
    OPEN_FILE;
    return MPI_Barrier(file->comm);
}

int MPI_File_get_amode(MPI_File file, int *mode) {
    OPEN_FILE;
    return *mode = file->mode, MPI_SUCCESS;
}

int MPI_File_get_group(MPI_File file, MPI_Group *group) {
    OPEN_FILE;
    return MPI_Comm_group(file->comm, group);
}

/* No hint has any effect, so none is in use. */
int MPI_File_set_info(MPI_File file, MPI_Info info) { OPEN_FILE; return MPI_SUCCESS; }
int MPI_File_get_info(MPI_File file, MPI_Info *info) { OPEN_FILE; return MPI_Info_create(info); }

int MPI_File_set_atomicity(MPI_File file, int flag) {
    OPEN_FILE;
    return file->is_atomic = flag, MPI_SUCCESS;
}

int MPI_File_get_atomicity(MPI_File file, int *flag) {
    OPEN_FILE;
    return *flag = file->is_atomic, MPI_SUCCESS;
}

int MPI_File_set_errhandler(MPI_File file, MPI_Errhandler handler) {
    ENTER;
    REQUIRE(handler, MPI_ERR_ARG);
    return *(IS_A(file, FILE_MARK) ? &file->handler : &default_handler) = handler, MPI_SUCCESS;
}
