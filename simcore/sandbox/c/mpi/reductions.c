/* Reduction operations. The host does the common ones, and the rest are done here. */
#include "internal.h"
#include <stdint.h>

#define N(handle) ((long)(handle))
struct mpi_op { int mark, commutes; MPI_User_function *function; };

/* The host's type for each predefined datatype up to MPI_DOUBLE. */
enum { S8, U8, S16, U16, S32, U32, S64, U64, F32, F64 };
static const char host_types[] = {
    0, S8, S8, U8, U8, S16, U16, S32, U32, S64, U64, S64, U64, S8, U8, S16, U16, S32, U32, S64, U64,
    S64, S64, S64, U8, S32, F32, F64,
};

int __mpi_reduction(MPI_Op op, MPI_Datatype type) {
    if (IS_A(op, OP_MARK)) return 0;
    long number = N(op), basic = type->basic;
    if (number < N(MPI_SUM) || number > N(MPI_MAXLOC) || !basic ||
            basic == N(MPI_PACKED)) return -1;
    if ((number >= N(MPI_MINLOC)) != (basic >= N(MPI_FLOAT_INT))) return -1;
    if (number >= N(MPI_MINLOC)) return 0;
    if (basic >= N(MPI_C_FLOAT_COMPLEX)) return number <= N(MPI_PROD) ? 0 : -1;
    if (basic >= N(MPI_FLOAT) && number > N(MPI_MAX)) return -1;
    return basic == N(MPI_LONG_DOUBLE) ? 0 : 16 * number + host_types[basic];
}

/* Packed operands may be unaligned. */
#define LOOP(type, expression) \
    for (long at = 0; at < size; at += sizeof(type)) { \
        type a, b; \
        memcpy(&a, in + at, sizeof a), memcpy(&b, inout + at, sizeof b); \
        b = expression; \
        memcpy(inout + at, &b, sizeof b); \
    } \
    return
#define COMPLEX(type) LOOP(type, op == MPI_SUM ? a + b : a * b)
#define ARITHMETIC \
    op == MPI_SUM ? a + b : op == MPI_PROD ? a * b : op == MPI_MIN ? LESSER(a, b) : GREATER(a, b)
#define INTEGER(type) LOOP(type, \
    op == MPI_LAND ? a && b : op == MPI_LOR ? a || b : op == MPI_LXOR ? !a != !b : \
    op == MPI_BAND ? a & b : op == MPI_BOR ? a | b : op == MPI_BXOR ? a ^ b : ARITHMETIC)
#define LOCATION(type) { \
    typedef struct __attribute__((packed)) { type value; int index; } pair; \
    LOOP(pair, (a.value == b.value ? \
            a.index < b.index : (a.value < b.value) == (op == MPI_MINLOC)) ? a : b); \
}

static void combine_packed(MPI_Op op, long basic, const char *in, char *inout, long size) {
    if (basic == N(MPI_LONG_DOUBLE)) { LOOP(long double, ARITHMETIC); }
    if (basic == N(MPI_C_FLOAT_COMPLEX)) { COMPLEX(float _Complex); }
    if (basic == N(MPI_C_DOUBLE_COMPLEX)) { COMPLEX(double _Complex); }
    if (basic == N(MPI_C_LONG_DOUBLE_COMPLEX)) { COMPLEX(long double _Complex); }
    if (basic == N(MPI_FLOAT_INT)) LOCATION(float)
    if (basic == N(MPI_DOUBLE_INT)) LOCATION(double)
    if (basic == N(MPI_LONG_INT)) LOCATION(long)
    if (basic == N(MPI_2INT)) LOCATION(int)
    if (basic == N(MPI_SHORT_INT)) LOCATION(short)
    if (basic == N(MPI_LONG_DOUBLE_INT)) LOCATION(long double)
}

/* A user's function wants its operands laid out as the datatype says, under the user's handle. */
static void combine_for_user(MPI_Op op, MPI_Datatype type, int count, char *operands,
                             int operand_count) {
    MPI_Aint lower, span;
    MPI_Type_get_true_extent(type, &lower, &span);
    long size = count * type->size, room = GREATER(span, type->extent) + count * type->extent;
    SCRATCH(char, left, room + labs(lower));
    SCRATCH(char, right, room + labs(lower));
    char *in = left - LESSER(lower, 0), *inout = right - LESSER(lower, 0);
    char *last = operands + (operand_count - 1) * size;
    MPI_Datatype handle = __mpi_type((MPI_Datatype)N(type->basic)) == type ?
            (MPI_Datatype)N(type->basic) : type;
    __mpi_unpack(last, inout, type, size);
    for (int i = operand_count - 1; i--;) {
        __mpi_unpack(operands + i * size, in, type, size);
        op->function(in, inout, &(int){count}, &(MPI_Datatype){handle});
    }
    __mpi_pack(last, inout, type, size);
}

void __mpi_combine(MPI_Op op, MPI_Datatype type, long count, char *operands, int operand_count) {
    if (IS_A(op, OP_MARK)) return combine_for_user(op, type, count, operands, operand_count);
    long size = count * type->size;
    char *last = operands + (operand_count - 1) * size;
    EACH(i, operand_count - 1) combine_packed(op, type->basic, operands + i * size, last, size);
}

static void combine_numbers(MPI_Op op, int host_type, const char *in, char *inout, long size) {
    switch (host_type) {
    case S8: INTEGER(int8_t);
    case U8: INTEGER(uint8_t);
    case S16: INTEGER(int16_t);
    case U16: INTEGER(uint16_t);
    case S32: INTEGER(int32_t);
    case U32: INTEGER(uint32_t);
    case S64: INTEGER(int64_t);
    case U64: INTEGER(uint64_t);
    case F32: LOOP(float, ARITHMETIC);
    case F64: LOOP(double, ARITHMETIC);
    }
}

int MPI_Reduce_local(const void *in, void *inout, int count, MPI_Datatype type, MPI_Op op) {
    ENTER;
    DATA(in, count, type);
    int reduction = __mpi_reduction(op, type);
    REQUIRE(reduction >= 0, MPI_ERR_OP);
    long size = count * type->size;
    SCRATCH(char, operands, 2 * size);
    __mpi_pack(operands, in, type, size), __mpi_pack(operands + size, inout, type, size);
    if (reduction) combine_numbers(op, reduction % 16, operands, operands + size, size);
    else __mpi_combine(op, type, count, operands, 2);
    return __mpi_unpack(operands + size, inout, type, size), MPI_SUCCESS;
}

int MPI_Op_create(MPI_User_function *function, int commutes, MPI_Op *op) {
    *(*op = NEW(struct mpi_op, 1)) = (struct mpi_op){OP_MARK, commutes, function};
    return MPI_SUCCESS;
}

/* A reduction in progress may still use it, so it stays. */
int MPI_Op_free(MPI_Op *op) {
    ENTER;
    REQUIRE(IS_A(*op, OP_MARK), MPI_ERR_OP);
    return *op = MPI_OP_NULL, MPI_SUCCESS;
}

int MPI_Op_commutative(MPI_Op op, int *commutes) {
    return *commutes = !IS_A(op, OP_MARK) || op->commutes, MPI_SUCCESS;
}
