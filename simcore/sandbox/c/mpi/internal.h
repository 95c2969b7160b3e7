/* What the parts of the MPI library share. simcore/sandbox/wasm/mpi describes the host's half. */
#pragma once
#include <mpi.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#define HOST(name) __attribute__((import_module("batchlab"), import_name(#name)))
#define LESSER(a, b) ((a) < (b) ? (a) : (b))
#define GREATER(a, b) ((a) > (b) ? (a) : (b))
#define EACH(i, count) for (long i = 0; i < (count); i++)

/* Calls and errors */

/* The outermost call in progress. Its name is in reports, and its handler gets any error. */
struct mpi_call {
    const char *name, *object_kind, *object_name;
    int depth;
    MPI_Errhandler handler;
    void *object;
};
extern _Thread_local struct mpi_call __mpi_call;
extern int __mpi_thread_level;
int __mpi_enter(const char *name);
int __mpi_fail(int code);
void __mpi_blame(const char *kind, const char *name, MPI_Errhandler handler, void *object);
void *__mpi_alloc(size_t size);
static inline void __mpi_leave(int *entered) { __mpi_call.depth--; }

#define ENTER __attribute__((cleanup(__mpi_leave))) int entered = __mpi_enter(__func__)
#define REQUIRE(condition, code) do { if (!(condition)) return __mpi_fail(code); } while (0)
#define TRY(call) do { int failure = (call); if (failure) return failure; } while (0)
#define NEW(type, count) ((type *)__mpi_alloc(sizeof(type) * (count)))
static inline void __mpi_release(void *pointer) { free(*(void **)pointer); }
#define SCRATCH(type, name, count) \
    __attribute__((cleanup(__mpi_release))) type *name = NEW(type, count)

/* Objects start with a mark, so that a freed or uninitialised handle is an error. */
enum { COMM_MARK = 0x4d504901, GROUP_MARK, TYPE_MARK, OP_MARK, REQUEST_MARK, WIN_MARK, FILE_MARK };
#define FIRST_ADDRESS 1024
#define IS_A(handle, wanted) ((unsigned long)(handle) >= FIRST_ADDRESS && (handle)->mark == wanted)

/* Groups and communicators */

struct mpi_group { int mark, size, members[]; }; /* ranks of the world */
struct topology {
    int kind, count;     /* of dimensions, of a graph's nodes, or of sources */
    int length, numbers[]; /* dims and periods; index and edges; or sources and destinations */
};
struct mpi_comm {
    int mark, rank, size;
    long number;
    MPI_Group group;
    MPI_Errhandler handler;
    struct topology *topology;
    struct attribute *attributes;
    char name[MPI_MAX_OBJECT_NAME];
    /* Of an intercommunicator. The host knows it as both groups, one after the other. */
    MPI_Group remote;
    int remote_start;
    MPI_Comm local, both; /* for its collective operations */
};
extern struct mpi_comm __mpi_world, __mpi_self;
extern int __mpi_node;
MPI_Comm __mpi_comm(MPI_Comm handle);
MPI_Group __mpi_group(MPI_Group handle);
MPI_Group __mpi_new_group(int size, const int *members);
int __mpi_find(MPI_Group group, int member);
int __mpi_copy_attributes(MPI_Comm from, MPI_Comm to);
int __mpi_delete_attributes(MPI_Comm comm);
void __mpi_copy_name(char *to, const char *from, int *length);
int __mpi_join(MPI_Comm local, MPI_Group remote, MPI_Comm *inter);
#define ANY_COMM(comm) REQUIRE(comm = __mpi_comm(comm), MPI_ERR_COMM)
#define COMM(comm) do { ANY_COMM(comm); REQUIRE(!comm->remote, MPI_ERR_UNSUPPORTED_OPERATION); } while (0)
#define IS_INTER(comm) (IS_A(comm, COMM_MARK) && comm->remote)
#define GROUP(group) REQUIRE(group = __mpi_group(group), MPI_ERR_GROUP)

/* Datatypes */

struct block { long offset, size; };
struct mpi_datatype {
    int mark, users, alignment;
    int basic; /* the predefined type that it is made of, or 0 if there are several */
    bool committed, resized;
    long size, elements, lower, extent, block_count;
    struct block *blocks;
    char name[MPI_MAX_OBJECT_NAME];
};
MPI_Datatype __mpi_type(MPI_Datatype handle);
void __mpi_drop_type(MPI_Datatype type);
/* Both stop after `size` bytes. */
void __mpi_pack(char *packed, const void *user, MPI_Datatype type, long size);
void __mpi_unpack(const char *packed, void *user, MPI_Datatype type, long size);
#define TYPE(type) REQUIRE(type = __mpi_type(type), MPI_ERR_TYPE)
#define DATA(buffer, count, type) do { \
    REQUIRE(count >= 0, MPI_ERR_COUNT); \
    REQUIRE((type = __mpi_type(type)) && type->committed, MPI_ERR_TYPE); \
    REQUIRE(buffer != MPI_IN_PLACE, MPI_ERR_ARG); \
    REQUIRE(buffer || !count || !type->size || type->blocks[0].offset > 0, MPI_ERR_BUFFER); \
} while (0)

/* The host's number for a reduction, 0 if only __mpi_combine can do it, or -1 if it is invalid. */
int __mpi_reduction(MPI_Op op, MPI_Datatype type);
/* Combines packed operands, which lie one after another, into the last. */
void __mpi_combine(MPI_Op op, MPI_Datatype type, long count, char *operands, int operand_count);

/* Files */

MPI_Status *__mpi_begun(MPI_File file);

/* Requests */

enum kind {
    SEND = 1, SYNCHRONOUS_SEND, RECEIVE, PROBE, PUT, GET, ACCUMULATE, COMPARE_AND_SWAP, LOCK, UNLOCK,
    BARRIER = 16, BCAST, SCATTER, GATHER, ALLGATHER, ALLTOALL, REDUCE, ALLREDUCE, SCAN, EXSCAN,
    REDUCE_SCATTER,
};
enum state { PENDING, DONE, TRUNCATED, CANCELLED, BAD_ADDRESS };
struct record {
    long state, found_source, found_tag, found_size, kind, comm, peer, tag;
    char *send;
    long send_size;
    char *receive;
    long receive_size;
    struct block *send_parts, *receive_parts;
    long reduction;
};

/* A user's buffer as the host sees it: itself if it has no gaps, and else a packed copy. */
struct piece { char *at; long count; MPI_Datatype type; };
struct side {
    char *bytes;
    long size;
    bool is_copy;
    int count;
    struct piece *pieces, only;
    struct block *parts;
};
void __mpi_side(struct side *side, const void *at, long count, MPI_Datatype type);
/* It takes over `pieces`, which has one for each rank. */
void __mpi_uneven_side(struct side *side, struct piece *pieces, int count);
void __mpi_fill(struct side *side);
void __mpi_empty(struct side *side, long size);
void __mpi_close_side(struct side *side);

struct mpi_request {
    int mark;
    bool is_active, is_persistent, is_buffered;
    MPI_Comm comm;
    struct record record;
    struct side out, in;
    char *operands; /* of a reduction that is combined here */
    int operand_count;
    MPI_Op op;
    MPI_Request next; /* must be over too */
};
MPI_Request __mpi_request(enum kind kind, MPI_Comm comm, int peer, long tag);
MPI_Request __mpi_finished_request(long size);
/* The host hears of it with the next __mpi_run, or at once if `is_urgent`. */
void __mpi_start(MPI_Request request, bool is_urgent);
void __mpi_run(struct record **waits, long count, long need);
void __mpi_abandon(MPI_Request request);
int __mpi_message(enum kind kind, const void *buffer, int count, MPI_Datatype type, int peer,
                  int tag, MPI_Comm comm, MPI_Request *request);
/* The blocking form of a call, which names its request `request`. */
#define BLOCKING(call, status) \
    ENTER; MPI_Request request; TRY(call); return MPI_Wait(&request, status)
#define IS_OUTERMOST (__mpi_call.depth == 1)

/* Collective operations between two groups */

/* Where the block for each rank of the other group is. Without `counts` they are alike. */
struct shares { const void *at; int count; MPI_Datatype type; const int *counts, *displs; };
enum reach { NOBODY = -1, EVERYBODY = -2 }; /* or one rank */
int __mpi_trade(MPI_Comm inter, int to, struct shares out, bool is_one_block, int from,
                struct shares in);
int __mpi_spread(MPI_Comm inter, int root, struct shares out, bool is_one_block, struct shares in);
int __mpi_collect(MPI_Comm inter, int root, struct shares out, struct shares in);
int __mpi_reduce_across(MPI_Comm inter, int root, const void *sendbuf, void *recvbuf, int count,
                        MPI_Datatype type, MPI_Op op);
