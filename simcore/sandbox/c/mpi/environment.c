/* Starting, stopping, time and errors. */
#include "internal.h"
#include <time.h>
#include <unistd.h>

HOST(mpi_init) long host_init(long *out);
HOST(mpi_finalize) long host_finalize(void);
HOST(mpi_abort) long host_abort(long code);

#define RULE "--------------------------------------------------------------------------\n"
struct mpi_errhandler { void (*function)(void *, int *, ...); };

_Thread_local struct mpi_call __mpi_call;
struct mpi_comm __mpi_world, __mpi_self;
int __mpi_thread_level, __mpi_node;
static enum { BEFORE, RUNNING, AFTER } stage;
static _Thread_local bool is_main_thread;
static double origin;

#define TEXT(code, text) [code] = #code ": " text
static const char *const error_texts[MPI_ERR_LASTCODE] = {
    TEXT(MPI_SUCCESS, "no errors"),
    TEXT(MPI_ERR_BUFFER, "invalid buffer pointer"),
    TEXT(MPI_ERR_COUNT, "invalid count argument"),
    TEXT(MPI_ERR_TYPE, "invalid datatype"),
    TEXT(MPI_ERR_TAG, "invalid tag"),
    TEXT(MPI_ERR_COMM, "invalid communicator"),
    TEXT(MPI_ERR_RANK, "invalid rank"),
    TEXT(MPI_ERR_REQUEST, "invalid request"),
    TEXT(MPI_ERR_ROOT, "invalid root"),
    TEXT(MPI_ERR_GROUP, "invalid group"),
    TEXT(MPI_ERR_OP, "invalid reduce operation"),
    TEXT(MPI_ERR_TOPOLOGY, "invalid communicator topology"),
    TEXT(MPI_ERR_DIMS, "invalid topology dimension"),
    TEXT(MPI_ERR_ARG, "invalid argument of some other kind"),
    TEXT(MPI_ERR_UNKNOWN, "unknown error"),
    TEXT(MPI_ERR_TRUNCATE, "message truncated"),
    TEXT(MPI_ERR_OTHER, "known error not in list"),
    TEXT(MPI_ERR_INTERN, "internal error"),
    TEXT(MPI_ERR_IN_STATUS, "error code in status"),
    TEXT(MPI_ERR_PENDING, "pending request"),
    TEXT(MPI_ERR_ACCESS, "invalid access mode"),
    TEXT(MPI_ERR_AMODE, "invalid amode argument"),
    TEXT(MPI_ERR_BAD_FILE, "bad file"),
    TEXT(MPI_ERR_DISP, "invalid displacement"),
    TEXT(MPI_ERR_FILE_EXISTS, "file exists alreay"),
    TEXT(MPI_ERR_FILE_IN_USE, "file already in use"),
    TEXT(MPI_ERR_FILE, "invalid file"),
    TEXT(MPI_ERR_INFO_KEY, "invalid key argument for info object"),
    TEXT(MPI_ERR_INFO_NOKEY, "unknown key for given info object"),
    TEXT(MPI_ERR_INFO, "invalid info object"),
    TEXT(MPI_ERR_IO, "input/output error"),
    TEXT(MPI_ERR_KEYVAL, "invalid key value"),
    TEXT(MPI_ERR_LOCKTYPE, "invalid lock"),
    TEXT(MPI_ERR_NO_MEM, "out of memory"),
    TEXT(MPI_ERR_NOT_SAME, "objects are not identical"),
    TEXT(MPI_ERR_NO_SPACE, "no space left on device"),
    TEXT(MPI_ERR_NO_SUCH_FILE, "no such file or directory"),
    TEXT(MPI_ERR_QUOTA, "out of quota"),
    TEXT(MPI_ERR_READ_ONLY, "file is read only"),
    TEXT(MPI_ERR_RMA_SYNC, "error executing rma sync"),
    TEXT(MPI_ERR_SIZE, "invalid size"),
    TEXT(MPI_ERR_UNSUPPORTED_DATAREP, "data representation not supported"),
    TEXT(MPI_ERR_UNSUPPORTED_OPERATION, "operation not supported"),
    TEXT(MPI_ERR_WIN, "invalid window"),
    TEXT(MPI_ERR_RMA_RANGE, "invalid RMA address range"),
    TEXT(MPI_ERR_RMA_FLAVOR, "Invalid type of window"),
    TEXT(MPI_ERR_RMA_SHARED, "Memory cannot be shared"),
};

static const char *error_text(int code) {
    bool is_known = code >= 0 && code < MPI_ERR_LASTCODE && error_texts[code];
    return error_texts[is_known ? code : MPI_ERR_UNKNOWN];
}

/* One write, so that the lines of different ranks do not mix. */
static void say(const char *const *texts) {
    char all[1024] = "";
    while (*texts) strlcat(all, *texts++, sizeof all);
    write(2, all, strlen(all));
}
#define SAY(...) say((const char *[]){__VA_ARGS__, NULL})

static char *decimal(char *room, long number) {
    char *at = room + 23;
    *at = 0;
    for (unsigned long rest = labs(number); rest || !*at; rest /= 10) *--at = '0' + rest % 10;
    if (number < 0) *--at = '-';
    return at;
}
#define DECIMAL(number) decimal((char[24]){0}, number)

static _Noreturn void misplaced(const char *name, const char *when) {
    SAY("*** The ", name, "() function was called ", when, ".\n",
        "*** This is disallowed by the MPI standard.\n*** Your MPI job will now abort.\n");
    _exit(1);
}

int __mpi_enter(const char *name) {
    if (__mpi_call.depth++) return 0;
    if (stage == BEFORE) misplaced(name, "before MPI_INIT was invoked");
    if (stage == AFTER) misplaced(name, "after MPI_FINALIZE was invoked");
    __mpi_call.name = name;
    __mpi_call.object = NULL;
    return 0;
}

void __mpi_blame(const char *kind, const char *name, MPI_Errhandler handler, void *object) {
    if (__mpi_call.object) return;
    __mpi_call.object_kind = kind, __mpi_call.object_name = name;
    __mpi_call.handler = handler, __mpi_call.object = object;
}

int __mpi_fail(int code) {
    __mpi_comm(MPI_COMM_WORLD);
    struct mpi_call call = __mpi_call;
    if (call.handler == MPI_ERRORS_RETURN) return code;
    if (call.handler != MPI_ERRORS_ARE_FATAL) {
        void *handle = call.object == &__mpi_world ? MPI_COMM_WORLD : call.object;
        call.handler->function(&handle, &code);
        return code;
    }
    char start[128] = "[";
    gethostname(start + 1, 80);
    strcat(strcat(strcat(start, ":"), DECIMAL(getpid())), "] *** ");
    SAY(start, "An error occurred in ", call.name, "\n",
        start, "reported by process [1,", DECIMAL(__mpi_world.rank), "]\n",
        start, "on ", call.object_kind, " ", call.object_name, "\n",
        start, error_text(code), "\n",
        start, "MPI_ERRORS_ARE_FATAL (processes in this ", call.object_kind, " will now abort,\n",
        start, "   and potentially your MPI job)\n");
    return host_abort(code);
}

void *__mpi_alloc(size_t size) {
    void *memory = calloc(1, GREATER(size, 1));
    if (memory) return memory;
    SAY("*** An error occurred in ", __mpi_call.name, "\n*** ", error_text(MPI_ERR_NO_MEM), "\n");
    host_abort(MPI_ERR_NO_MEM);
    return NULL;
}

static double now(void) {
    struct timespec time;
    static time_t first;
    clock_gettime(CLOCK_MONOTONIC, &time);
    if (!first) first = time.tv_sec;
    return (time.tv_sec - first) + time.tv_nsec * 1e-9;
}

int MPI_Init_thread(int *argc, char ***argv, int required, int *provided) {
    if (stage == AFTER) misplaced("MPI_Init", "after MPI_FINALIZE was invoked");
    if (stage == RUNNING) misplaced("MPI_Init", "more than once");
    long place[3];
    host_init(place);
    int rank = place[0], size = place[1];
    __mpi_world = (struct mpi_comm){COMM_MARK, rank, size, 0, __mpi_new_group(size, NULL),
                                    MPI_ERRORS_ARE_FATAL, .name = "MPI_COMM_WORLD"};
    __mpi_self = (struct mpi_comm){COMM_MARK, 0, 1, 1, __mpi_new_group(1, &rank),
                                   MPI_ERRORS_ARE_FATAL, .name = "MPI_COMM_SELF"};
    __mpi_node = place[2], is_main_thread = true, stage = RUNNING, origin = now();
    *provided = __mpi_thread_level = required;
    return MPI_SUCCESS;
}

int MPI_Init(int *argc, char ***argv) {
    return MPI_Init_thread(argc, argv, MPI_THREAD_SINGLE, &(int){0});
}

int MPI_Finalize(void) {
    ENTER;
    TRY(__mpi_delete_attributes(&__mpi_self));
    __mpi_run(NULL, 0, 0);
    if (host_finalize() < 0) __builtin_trap();
    stage = AFTER;
    return MPI_SUCCESS;
}

int MPI_Abort(MPI_Comm comm, int code) {
    ENTER;
    COMM(comm);
    SAY(RULE "MPI_ABORT was invoked on rank ", DECIMAL(comm->rank), " in communicator ", comm->name,
        "\nwith errorcode ", DECIMAL(code), ".\n\n"
        "NOTE: invoking MPI_ABORT causes Open MPI to kill all MPI processes.\n"
        "You may or may not see output from other processes, depending on\n"
        "exactly when Open MPI kills them.\n" RULE);
    return host_abort(code);
}

int MPI_Initialized(int *flag) { return *flag = stage != BEFORE, MPI_SUCCESS; }
int MPI_Finalized(int *flag) { return *flag = stage == AFTER, MPI_SUCCESS; }
int MPI_Query_thread(int *provided) { return *provided = __mpi_thread_level, MPI_SUCCESS; }
int MPI_Is_thread_main(int *flag) { return *flag = is_main_thread, MPI_SUCCESS; }
int MPI_Pcontrol(const int level, ...) { return MPI_SUCCESS; }
double MPI_Wtime(void) { return now() - origin; }
double MPI_Wtick(void) { return 1e-9; }

int MPI_Get_version(int *version, int *subversion) {
    *version = MPI_VERSION, *subversion = MPI_SUBVERSION;
    return MPI_SUCCESS;
}

int MPI_Get_library_version(char *version, int *length) {
    *length = strlen(strcpy(version, "Open MPI v4.1.4, as simulated by batchlab"));
    return MPI_SUCCESS;
}

int MPI_Get_processor_name(char *name, int *length) {
    gethostname(name, MPI_MAX_PROCESSOR_NAME);
    return *length = strlen(name), MPI_SUCCESS;
}

int MPI_Alloc_mem(MPI_Aint size, MPI_Info info, void *pointer) {
    ENTER;
    REQUIRE(*(void **)pointer = malloc(GREATER(size, 1)), MPI_ERR_NO_MEM);
    return MPI_SUCCESS;
}

int MPI_Free_mem(void *memory) { return free(memory), MPI_SUCCESS; }
int MPI_Error_class(int code, int *error_class) { return *error_class = code, MPI_SUCCESS; }

int MPI_Error_string(int code, char *text, int *length) {
    return *length = strlen(strcpy(text, error_text(code))), MPI_SUCCESS;
}

int MPI_Comm_create_errhandler(MPI_Comm_errhandler_function *function, MPI_Errhandler *handler) {
    (*handler = NEW(struct mpi_errhandler, 1))->function = (void *)function;
    return MPI_SUCCESS;
}

/* Objects may still use it, so it stays. */
int MPI_Errhandler_free(MPI_Errhandler *handler) { return *handler = NULL, MPI_SUCCESS; }

int MPI_Comm_set_errhandler(MPI_Comm comm, MPI_Errhandler handler) {
    ENTER;
    ANY_COMM(comm);
    REQUIRE(handler, MPI_ERR_ARG);
    return comm->handler = handler, MPI_SUCCESS;
}

int MPI_Comm_get_errhandler(MPI_Comm comm, MPI_Errhandler *handler) {
    ENTER;
    ANY_COMM(comm);
    return *handler = comm->handler, MPI_SUCCESS;
}

int MPI_Comm_call_errhandler(MPI_Comm comm, int code) {
    ENTER;
    COMM(comm);
    return __mpi_fail(code), MPI_SUCCESS;
}

MPI_Comm __mpi_comm(MPI_Comm handle) {
    if (handle == MPI_COMM_WORLD) handle = &__mpi_world;
    else if (handle == MPI_COMM_SELF) handle = &__mpi_self;
    else if (!IS_A(handle, COMM_MARK)) return NULL;
    __mpi_blame("communicator", handle->name, handle->handler, handle);
    return handle;
}

void __mpi_copy_name(char *to, const char *from, int *length) {
    strlcpy(to, from, MPI_MAX_OBJECT_NAME);
    if (length) *length = strlen(to);
}
