/* Point-to-point communication. */
#include "internal.h"

HOST(mpi_take) long host_take(struct record *record, char *address);

#define HELD ((char *)-1)
/* The sender of anything smaller does not wait for the receive to be posted. */
enum { SMALL = 4096 };
static void *attached;
static int attached_size;

static int check_envelope(int peer, int tag, MPI_Comm comm, bool receives) {
    REQUIRE(tag >= 0 || (receives && tag == MPI_ANY_TAG), MPI_ERR_TAG);
    int peers = comm->remote ? comm->remote->size : comm->size;
    bool is_special = peer == MPI_PROC_NULL || (receives && peer == MPI_ANY_SOURCE);
    REQUIRE(is_special || (peer >= 0 && peer < peers), MPI_ERR_RANK);
    return MPI_SUCCESS;
}

static int for_host(int peer, MPI_Comm comm) { return peer < 0 ? peer : comm->remote_start + peer; }

int __mpi_message(enum kind kind, const void *buffer, int count, MPI_Datatype type, int peer,
                  int tag, MPI_Comm comm, MPI_Request *handle) {
    ANY_COMM(comm);
    DATA(buffer, count, type);
    TRY(check_envelope(peer, tag, comm, kind == RECEIVE));
    MPI_Request request = *handle = __mpi_request(kind, comm, for_host(peer, comm), tag);
    struct record *record = &request->record;
    __mpi_side(kind == RECEIVE ? &request->in : &request->out, buffer, count, type);
    record->send = request->out.bytes, record->send_size = request->out.size;
    record->receive = request->in.bytes, record->receive_size = request->in.size;
    return MPI_SUCCESS;
}

/* A copy is sent in the request's place, so that the request is over at once. */
static int start_buffered(MPI_Request request) {
    struct side *out = &request->out;
    struct record *record = &request->record;
    REQUIRE(record->peer == MPI_PROC_NULL || out->size <= attached_size, MPI_ERR_BUFFER);
    MPI_Request copy = __mpi_request(SEND, request->comm, record->peer, record->tag);
    copy->record.send = copy->operands = NEW(char, copy->record.send_size = out->size);
    __mpi_pack(copy->operands, out->only.at, out->only.type, out->size);
    __mpi_start(copy, true);
    __mpi_abandon(copy);
    request->is_active = true, record->state = DONE;
    return MPI_SUCCESS;
}

static int start(MPI_Request request) {
    if (request->is_buffered) return start_buffered(request);
    struct record *record = &request->record;
    bool can_wait = record->kind == RECEIVE && record->receive_size <= SMALL &&
                    __mpi_thread_level != MPI_THREAD_MULTIPLE;
    __mpi_start(request, IS_OUTERMOST && !can_wait);
    return MPI_SUCCESS;
}

#define PREPARE(kind) ENTER; TRY(__mpi_message(kind, buf, count, type, peer, tag, comm, request))

int MPI_Isend(const void *buf, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm,
              MPI_Request *request) {
    PREPARE(SEND);
    return start(*request);
}

/* For toolchain/sends.py. The host hears of it with the wait. */
int __mpi_isend_before_wait(const void *buf, int count, MPI_Datatype type, int peer, int tag,
                            MPI_Comm comm, MPI_Request *request) {
    __attribute__((cleanup(__mpi_leave))) int entered = __mpi_enter("MPI_Isend");
    TRY(__mpi_message(SEND, buf, count, type, peer, tag, comm, request));
    return __mpi_start(*request, false), MPI_SUCCESS;
}

int MPI_Issend(const void *buf, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm,
               MPI_Request *request) {
    PREPARE(SYNCHRONOUS_SEND);
    return start(*request);
}

int MPI_Irsend(const void *buf, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm,
               MPI_Request *request) {
    PREPARE(SEND);
    return start(*request);
}

int MPI_Ibsend(const void *buf, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm,
               MPI_Request *request) {
    PREPARE(SEND);
    return start_buffered(*request);
}

int MPI_Irecv(void *buf, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm,
              MPI_Request *request) {
    PREPARE(RECEIVE);
    return start(*request);
}

int MPI_Send_init(const void *buf, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm,
                  MPI_Request *request) {
    PREPARE(SEND);
    return (*request)->is_persistent = true, MPI_SUCCESS;
}

int MPI_Ssend_init(const void *buf, int count, MPI_Datatype type, int peer, int tag,
                   MPI_Comm comm, MPI_Request *request) {
    PREPARE(SYNCHRONOUS_SEND);
    return (*request)->is_persistent = true, MPI_SUCCESS;
}

int MPI_Rsend_init(const void *buf, int count, MPI_Datatype type, int peer, int tag,
                   MPI_Comm comm, MPI_Request *request) {
    ENTER;
    return MPI_Send_init(buf, count, type, peer, tag, comm, request);
}

int MPI_Bsend_init(const void *buf, int count, MPI_Datatype type, int peer, int tag,
                   MPI_Comm comm, MPI_Request *request) {
    PREPARE(SEND);
    return (*request)->is_persistent = (*request)->is_buffered = true, MPI_SUCCESS;
}

int MPI_Recv_init(void *buf, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm,
                  MPI_Request *request) {
    PREPARE(RECEIVE);
    return (*request)->is_persistent = true, MPI_SUCCESS;
}

int MPI_Start(MPI_Request *handle) {
    ENTER;
    MPI_Request request = *handle;
    REQUIRE(IS_A(request, REQUEST_MARK) && request->is_persistent, MPI_ERR_REQUEST);
    REQUIRE(!request->is_active, MPI_ERR_REQUEST);
    return start(request);
}

int MPI_Startall(int count, MPI_Request requests[]) {
    ENTER;
    EACH(i, count) TRY(MPI_Start(requests + i));
    return __mpi_run(NULL, 0, 0), MPI_SUCCESS;
}

int MPI_Send(const void *buf, int count, MPI_Datatype type, int dest, int tag, MPI_Comm comm) {
    BLOCKING(MPI_Isend(buf, count, type, dest, tag, comm, &request), NULL);
}

int MPI_Ssend(const void *buf, int count, MPI_Datatype type, int dest, int tag, MPI_Comm comm) {
    BLOCKING(MPI_Issend(buf, count, type, dest, tag, comm, &request), NULL);
}

int MPI_Rsend(const void *buf, int count, MPI_Datatype type, int dest, int tag, MPI_Comm comm) {
    BLOCKING(MPI_Isend(buf, count, type, dest, tag, comm, &request), NULL);
}

int MPI_Bsend(const void *buf, int count, MPI_Datatype type, int dest, int tag, MPI_Comm comm) {
    BLOCKING(MPI_Ibsend(buf, count, type, dest, tag, comm, &request), NULL);
}

int MPI_Recv(void *buf, int count, MPI_Datatype type, int source, int tag, MPI_Comm comm,
             MPI_Status *status) {
    BLOCKING(MPI_Irecv(buf, count, type, source, tag, comm, &request), status);
}

int MPI_Sendrecv(const void *sendbuf, int sendcount, MPI_Datatype sendtype, int dest, int sendtag,
                 void *recvbuf, int recvcount, MPI_Datatype recvtype, int source, int recvtag,
                 MPI_Comm comm, MPI_Status *status) {
    ENTER;
    MPI_Request receive, send;
    TRY(__mpi_message(SEND, sendbuf, sendcount, sendtype, dest, sendtag, comm, &send));
    TRY(MPI_Irecv(recvbuf, recvcount, recvtype, source, recvtag, comm, &receive));
    __mpi_start(receive->next = send, false);
    return MPI_Wait(&receive, status);
}

int MPI_Sendrecv_replace(void *buf, int count, MPI_Datatype type, int dest, int sendtag,
                         int source, int recvtag, MPI_Comm comm, MPI_Status *status) {
    ENTER;
    ANY_COMM(comm);
    DATA(buf, count, type);
    long size = count * type->size;
    SCRATCH(char, copy, size);
    __mpi_pack(copy, buf, type, size);
    return MPI_Sendrecv(copy, size, MPI_PACKED, dest, sendtag, buf, count, type, source, recvtag,
                        comm, status);
}

int MPI_Buffer_attach(void *buffer, int size) {
    ENTER;
    REQUIRE(!attached && buffer && size >= 0, MPI_ERR_BUFFER);
    return attached = buffer, attached_size = size, MPI_SUCCESS;
}

int MPI_Buffer_detach(void *pointer, int *size) {
    *(void **)pointer = attached, *size = attached_size;
    return attached = NULL, attached_size = 0, MPI_SUCCESS;
}

static int probe(int source, int tag, MPI_Comm comm, bool waits, int *flag, MPI_Status *status) {
    ANY_COMM(comm);
    TRY(check_envelope(source, tag, comm, true));
    MPI_Request request = __mpi_request(PROBE, comm, for_host(source, comm), tag);
    __mpi_start(request, false);
    if (!request->record.state) __mpi_run(&(struct record *){&request->record}, 1, waits);
    *flag = request->record.state == DONE;
    request->record.state = DONE;
    return MPI_Wait(&request, *flag ? status : NULL);
}

int MPI_Probe(int source, int tag, MPI_Comm comm, MPI_Status *status) {
    ENTER;
    return probe(source, tag, comm, true, &(int){0}, status);
}

int MPI_Iprobe(int source, int tag, MPI_Comm comm, int *flag, MPI_Status *status) {
    ENTER;
    return probe(source, tag, comm, false, flag, status);
}

int MPI_Mprobe(int source, int tag, MPI_Comm comm, MPI_Message *message, MPI_Status *status) {
    ENTER;
    ANY_COMM(comm);
    TRY(check_envelope(source, tag, comm, true));
    MPI_Request request = *message = __mpi_request(RECEIVE, comm, for_host(source, comm), tag);
    request->record.receive = HELD;
    __mpi_start(request, false);
    if (!request->record.state) __mpi_run(&(struct record *){&request->record}, 1, 1);
    return MPI_Request_get_status(request, &(int){0}, status);
}

int MPI_Improbe(int source, int tag, MPI_Comm comm, int *flag, MPI_Message *message,
                MPI_Status *status) {
    ENTER;
    TRY(MPI_Iprobe(source, tag, comm, flag, NULL));
    return *flag ? MPI_Mprobe(source, tag, comm, message, status) : MPI_SUCCESS;
}

int MPI_Imrecv(void *buf, int count, MPI_Datatype type, MPI_Message *message,
               MPI_Request *request) {
    ENTER;
    REQUIRE(IS_A(*message, REQUEST_MARK), MPI_ERR_REQUEST);
    DATA(buf, count, type);
    struct record *record = &(*message)->record;
    SCRATCH(char, data, record->found_size);
    if (record->peer != MPI_PROC_NULL) host_take(record, data);
    __mpi_unpack(data, buf, type, LESSER(record->found_size, count * type->size));
    if (record->found_size > count * type->size) record->state = TRUNCATED;
    return *request = *message, *message = MPI_MESSAGE_NULL, MPI_SUCCESS;
}

int MPI_Mrecv(void *buf, int count, MPI_Datatype type, MPI_Message *message, MPI_Status *status) {
    BLOCKING(MPI_Imrecv(buf, count, type, message, &request), status);
}

int MPI_Get_count(const MPI_Status *status, MPI_Datatype type, int *count) {
    ENTER;
    TYPE(type);
    REQUIRE(status, MPI_ERR_ARG);
    long size = GREATER(type->size, 1);
    return *count = status->_size % size ? MPI_UNDEFINED : status->_size / size, MPI_SUCCESS;
}

int MPI_Get_elements(const MPI_Status *status, MPI_Datatype type, int *count) {
    ENTER;
    TYPE(type);
    REQUIRE(status, MPI_ERR_ARG);
    long size = GREATER(type->size, 1);
    REQUIRE(type->basic || status->_size % size == 0, MPI_ERR_UNSUPPORTED_OPERATION);
    return *count = status->_size * type->elements / size, MPI_SUCCESS;
}
