/* Collective reads and writes that do not block. Each transfer is over when it has begun. */
#include "internal.h"

static int end(MPI_File file, MPI_Status *status) {
    if (status) *status = *__mpi_begun(file);
    return MPI_File_sync(file);
}

int MPI_File_iread_all(MPI_File file, void *buf, int count, MPI_Datatype type,
                       MPI_Request *request) {
    ENTER;
    return MPI_File_iread(file, buf, count, type, request);
}

int MPI_File_read_all_begin(MPI_File file, void *buf, int count, MPI_Datatype type) {
    ENTER;
    return MPI_File_read(file, buf, count, type, __mpi_begun(file));
}

int MPI_File_read_all_end(MPI_File file, void *buf, MPI_Status *status) {
    ENTER;
    return end(file, status);
}

int MPI_File_iread_at_all(MPI_File file, MPI_Offset offset, void *buf, int count,
                          MPI_Datatype type, MPI_Request *request) {
    ENTER;
    return MPI_File_iread_at(file, offset, buf, count, type, request);
}

int MPI_File_read_at_all_begin(MPI_File file, MPI_Offset offset, void *buf, int count,
                               MPI_Datatype type) {
    ENTER;
    return MPI_File_read_at(file, offset, buf, count, type, __mpi_begun(file));
}

int MPI_File_read_at_all_end(MPI_File file, void *buf, MPI_Status *status) {
    ENTER;
    return end(file, status);
}

int MPI_File_iwrite_all(MPI_File file, const void *buf, int count, MPI_Datatype type,
                        MPI_Request *request) {
    ENTER;
    return MPI_File_iwrite(file, buf, count, type, request);
}

int MPI_File_write_all_begin(MPI_File file, const void *buf, int count, MPI_Datatype type) {
    ENTER;
    return MPI_File_write(file, buf, count, type, __mpi_begun(file));
}

int MPI_File_write_all_end(MPI_File file, const void *buf, MPI_Status *status) {
    ENTER;
    return end(file, status);
}

int MPI_File_iwrite_at_all(MPI_File file, MPI_Offset offset, const void *buf, int count,
                           MPI_Datatype type, MPI_Request *request) {
    ENTER;
    return MPI_File_iwrite_at(file, offset, buf, count, type, request);
}

int MPI_File_write_at_all_begin(MPI_File file, MPI_Offset offset, const void *buf, int count,
                                MPI_Datatype type) {
    ENTER;
    return MPI_File_write_at(file, offset, buf, count, type, __mpi_begun(file));
}

int MPI_File_write_at_all_end(MPI_File file, const void *buf, MPI_Status *status) {
    ENTER;
    return end(file, status);
}
