/* Datatypes. Each is kept as a flat list of blocks of bytes. */
#include "internal.h"
#include <stdint.h>

#define PAIR(value) struct { value first; int second; }
#define BASIC(name, type) \
    {#name, sizeof(type), sizeof(type), sizeof(type), 0, _Alignof(type)}
#define WITH_INDEX(name, type) \
    {#name, sizeof(type) + sizeof(int), sizeof(PAIR(type)), sizeof(type), \
     offsetof(PAIR(type), second), _Alignof(PAIR(type))}

/* In the order of their handles. */
static const struct { const char *name; char size, extent, first, second, alignment; } shapes[] = {
    {0}, BASIC(MPI_CHAR, char), BASIC(MPI_SIGNED_CHAR, char), BASIC(MPI_UNSIGNED_CHAR, char),
    BASIC(MPI_BYTE, char), BASIC(MPI_SHORT, short), BASIC(MPI_UNSIGNED_SHORT, short),
    BASIC(MPI_INT, int), BASIC(MPI_UNSIGNED, int), BASIC(MPI_LONG, long),
    BASIC(MPI_UNSIGNED_LONG, long), BASIC(MPI_LONG_LONG_INT, long),
    BASIC(MPI_UNSIGNED_LONG_LONG, long), BASIC(MPI_INT8_T, char), BASIC(MPI_UINT8_T, char),
    BASIC(MPI_INT16_T, short), BASIC(MPI_UINT16_T, short), BASIC(MPI_INT32_T, int),
    BASIC(MPI_UINT32_T, int), BASIC(MPI_INT64_T, long), BASIC(MPI_UINT64_T, long),
    BASIC(MPI_AINT, long), BASIC(MPI_OFFSET, long), BASIC(MPI_COUNT, long), BASIC(MPI_C_BOOL, bool),
    BASIC(MPI_WCHAR, int), BASIC(MPI_FLOAT, float), BASIC(MPI_DOUBLE, double),
    BASIC(MPI_LONG_DOUBLE, long double), BASIC(MPI_C_FLOAT_COMPLEX, float _Complex),
    BASIC(MPI_C_DOUBLE_COMPLEX, double _Complex),
    BASIC(MPI_C_LONG_DOUBLE_COMPLEX, long double _Complex), WITH_INDEX(MPI_FLOAT_INT, float),
    WITH_INDEX(MPI_DOUBLE_INT, double), WITH_INDEX(MPI_LONG_INT, long), WITH_INDEX(MPI_2INT, int),
    WITH_INDEX(MPI_SHORT_INT, short), WITH_INDEX(MPI_LONG_DOUBLE_INT, long double),
    BASIC(MPI_PACKED, char),
};
enum { PREDEFINED = sizeof shapes / sizeof *shapes };
static struct mpi_datatype predefined[PREDEFINED];
static struct block predefined_blocks[PREDEFINED][2];

MPI_Datatype __mpi_type(MPI_Datatype handle) {
    unsigned long number = (unsigned long)handle;
    if (!number || number >= PREDEFINED) return IS_A(handle, TYPE_MARK) ? handle : NULL;
    MPI_Datatype type = predefined + number;
    if (type->mark) return type;
    __auto_type shape = shapes[number];
    bool has_gap = shape.second > shape.first;
    struct block *blocks = predefined_blocks[number];
    blocks[0] = (struct block){0, has_gap ? shape.first : shape.size};
    blocks[1] = (struct block){shape.second, sizeof(int)};
    *type = (struct mpi_datatype){0, 1, shape.alignment, number, true, false, shape.size,
                                  1 + !!shape.second, 0, shape.extent, 1 + has_gap, blocks};
    strcpy(type->name, shape.name);
    return type->mark = TYPE_MARK, type;
}

static bool is_predefined(MPI_Datatype type) {
    return type >= predefined && type < predefined + PREDEFINED;
}

void __mpi_drop_type(MPI_Datatype type) {
    if (!is_predefined(type) && !--type->users) type->mark = 0, free(type->blocks), free(type);
}

#define WALK(copy) \
    for (long start = 0; size > 0 && type->size; start += type->extent) \
        for (struct block *block = type->blocks; size > 0 && \
                block < type->blocks + type->block_count; block++) { \
            bool is_dense = type->block_count == 1 && type->extent == type->size; \
            long length = is_dense ? size : LESSER(block->size, size); \
            char *at = (char *)user + start + block->offset; \
            copy; \
            packed += length, size -= length; \
        }

void __mpi_pack(char *packed, const void *user, MPI_Datatype type, long size) {
    WALK(memcpy(packed, at, length))
}

void __mpi_unpack(const char *packed, void *user, MPI_Datatype type, long size) {
    WALK(memcpy(at, packed, length))
}

static MPI_Datatype empty_type(void) {
    MPI_Datatype type = NEW(struct mpi_datatype, 1);
    type->mark = TYPE_MARK, type->users = type->alignment = 1, type->basic = -1;
    return type;
}

static void add_block(MPI_Datatype type, long offset, long size) {
    long count = type->block_count;
    if (count && type->blocks[count - 1].offset + type->blocks[count - 1].size == offset) {
        type->blocks[count - 1].size += size;
        return;
    }
    if (!(count & (count - 1))) {
        struct block *more = NEW(struct block, 2 * count + 1);
        memcpy(more, type->blocks, count * sizeof *more);
        free(type->blocks), type->blocks = more;
    }
    type->blocks[type->block_count++] = (struct block){offset, size};
}

/* Appends `count` adjacent copies of `old`. Bounds that were set outrank those of data. */
static int append(MPI_Datatype type, long offset, long count, MPI_Datatype old) {
    TYPE(old);
    REQUIRE(count >= 0, MPI_ERR_ARG);
    if (!count || !(old->size || old->resized)) return MPI_SUCCESS;
    long last = (count - 1) * old->extent;
    long lower = offset + old->lower + LESSER(last, 0);
    long upper = offset + old->lower + old->extent + GREATER(last, 0);
    if (type->basic >= 0 && old->resized == type->resized)
        upper = GREATER(upper, type->lower + type->extent), lower = LESSER(lower, type->lower);
    if (old->resized >= type->resized) type->lower = lower, type->extent = upper - lower;
    type->resized |= old->resized;
    type->basic = type->basic < 0 || type->basic == old->basic ? GREATER(old->basic, 0) : 0;
    type->alignment = GREATER(type->alignment, old->alignment);
    type->size += count * old->size, type->elements += count * old->elements;
    if (old->block_count == 1 && old->extent == old->size)
        add_block(type, offset + old->blocks[0].offset, count * old->size);
    else EACH(i, count) EACH(j, old->block_count)
        add_block(type, offset + i * old->extent + old->blocks[j].offset, old->blocks[j].size);
    return MPI_SUCCESS;
}

static MPI_Datatype with_bounds(MPI_Datatype type, long lower, long extent) {
    return type->lower = lower, type->extent = extent, type->resized = true, type;
}

/* The result has `count` runs, and the other arguments may depend on the run `i`. */
#define BUILD(offset, length, old) \
    REQUIRE(count >= 0, MPI_ERR_COUNT); \
    MPI_Datatype type = empty_type(); \
    EACH(i, count) TRY(append(type, offset, length, old)); \
    *newtype = type

int MPI_Type_contiguous(int count, MPI_Datatype old, MPI_Datatype *newtype) {
    ENTER;
    REQUIRE(count >= 0, MPI_ERR_COUNT);
    return append(*newtype = empty_type(), 0, count, old);
}

int MPI_Type_vector(int count, int length, int stride, MPI_Datatype old, MPI_Datatype *newtype) {
    ENTER;
    TYPE(old);
    return MPI_Type_create_hvector(count, length, stride * old->extent, old, newtype);
}

int MPI_Type_create_hvector(int count, int length, MPI_Aint stride, MPI_Datatype old,
                            MPI_Datatype *newtype) {
    ENTER;
    BUILD(i * stride, length, old);
    return MPI_SUCCESS;
}

int MPI_Type_indexed(int count, const int lengths[], const int displs[], MPI_Datatype old,
                     MPI_Datatype *newtype) {
    ENTER;
    TYPE(old);
    BUILD(displs[i] * old->extent, lengths[i], old);
    return MPI_SUCCESS;
}

int MPI_Type_create_hindexed(int count, const int lengths[], const MPI_Aint displs[],
                             MPI_Datatype old, MPI_Datatype *newtype) {
    ENTER;
    BUILD(displs[i], lengths[i], old);
    return MPI_SUCCESS;
}

int MPI_Type_create_indexed_block(int count, int length, const int displs[], MPI_Datatype old,
                                  MPI_Datatype *newtype) {
    ENTER;
    TYPE(old);
    BUILD(displs[i] * old->extent, length, old);
    return MPI_SUCCESS;
}

int MPI_Type_create_hindexed_block(int count, int length, const MPI_Aint displs[],
                                   MPI_Datatype old, MPI_Datatype *newtype) {
    ENTER;
    BUILD(displs[i], length, old);
    return MPI_SUCCESS;
}

int MPI_Type_create_struct(int count, const int lengths[], const MPI_Aint displs[],
                           const MPI_Datatype types[], MPI_Datatype *newtype) {
    ENTER;
    BUILD(displs[i], lengths[i], types[i]);
    if (!type->resized) type->extent += -type->extent & (type->alignment - 1);
    return MPI_SUCCESS;
}

int MPI_Type_create_resized(MPI_Datatype old, MPI_Aint lower, MPI_Aint extent,
                            MPI_Datatype *newtype) {
    ENTER;
    TRY(MPI_Type_contiguous(1, old, newtype));
    return with_bounds(*newtype, lower, extent), MPI_SUCCESS;
}

int MPI_Type_dup(MPI_Datatype old, MPI_Datatype *newtype) {
    ENTER;
    TYPE(old);
    TRY(MPI_Type_contiguous(1, old, newtype));
    return (*newtype)->committed = old->committed, MPI_SUCCESS;
}

/* Wraps `inner` in one more dimension of an array, taking runs of `length` every `step`. */
static MPI_Datatype add_dimension(MPI_Datatype inner, long size, long start, long length,
                                  long step) {
    MPI_Datatype type = empty_type();
    for (long at = start; at < size; at += step)
        append(type, at * inner->extent, LESSER(length, size - at), inner);
    with_bounds(type, 0, size * inner->extent);
    return __mpi_drop_type(inner), type;
}

int MPI_Type_create_subarray(int ndims, const int sizes[], const int subsizes[],
                             const int starts[], int order, MPI_Datatype old,
                             MPI_Datatype *newtype) {
    ENTER;
    TYPE(old);
    REQUIRE(ndims > 0, MPI_ERR_COUNT);
    EACH(i, ndims)
        REQUIRE(subsizes[i] > 0 && starts[i] >= 0 && starts[i] + subsizes[i] <= sizes[i],
                MPI_ERR_ARG);
    old->users++;
    EACH(step, ndims) {
        long i = order == MPI_ORDER_C ? ndims - 1 - step : step;
        old = add_dimension(old, sizes[i], starts[i], subsizes[i], sizes[i]);
    }
    return *newtype = old, MPI_SUCCESS;
}

int MPI_Type_create_darray(int size, int rank, int ndims, const int sizes[], const int distribs[],
                           const int dargs[], const int grid[], int order, MPI_Datatype old,
                           MPI_Datatype *newtype) {
    ENTER;
    TYPE(old);
    REQUIRE(ndims > 0 && rank >= 0 && rank < size, MPI_ERR_ARG);
    EACH(i, ndims) REQUIRE(grid[i] > 0 && sizes[i] > 0 && dargs[i], MPI_ERR_ARG);
    SCRATCH(int, place, ndims);
    for (int i = ndims; i--; rank /= grid[i]) place[i] = rank % grid[i];
    old->users++;
    EACH(step, ndims) {
        long i = order == MPI_ORDER_C ? ndims - 1 - step : step, length = dargs[i];
        if (distribs[i] == MPI_DISTRIBUTE_NONE || length < 0)
            length = distribs[i] == MPI_DISTRIBUTE_CYCLIC ? 1 : (sizes[i] + grid[i] - 1) / grid[i];
        old = add_dimension(old, sizes[i], place[i] * length, length, length * grid[i]);
    }
    return *newtype = old, MPI_SUCCESS;
}

int MPI_Type_commit(MPI_Datatype *handle) {
    ENTER;
    MPI_Datatype type = *handle;
    TYPE(type);
    return type->committed = true, type->basic = GREATER(type->basic, 0), MPI_SUCCESS;
}

int MPI_Type_free(MPI_Datatype *type) {
    ENTER;
    REQUIRE(IS_A(*type, TYPE_MARK), MPI_ERR_TYPE);
    return __mpi_drop_type(*type), *type = MPI_DATATYPE_NULL, MPI_SUCCESS;
}

int MPI_Type_size(MPI_Datatype type, int *size) {
    ENTER;
    TYPE(type);
    return *size = type->size > INT32_MAX ? MPI_UNDEFINED : type->size, MPI_SUCCESS;
}

int MPI_Type_size_x(MPI_Datatype type, MPI_Count *size) {
    ENTER;
    TYPE(type);
    return *size = type->size, MPI_SUCCESS;
}

int MPI_Type_get_extent(MPI_Datatype type, MPI_Aint *lower, MPI_Aint *extent) {
    ENTER;
    TYPE(type);
    return *lower = type->lower, *extent = type->extent, MPI_SUCCESS;
}

int MPI_Type_get_extent_x(MPI_Datatype type, MPI_Count *lower, MPI_Count *extent) {
    ENTER;
    TYPE(type);
    return *lower = type->lower, *extent = type->extent, MPI_SUCCESS;
}

int MPI_Type_get_true_extent(MPI_Datatype type, MPI_Aint *lower, MPI_Aint *extent) {
    ENTER;
    TYPE(type);
    long first = type->size ? type->blocks[0].offset : 0, end = first;
    EACH(i, type->block_count) {
        first = LESSER(first, type->blocks[i].offset);
        end = GREATER(end, type->blocks[i].offset + type->blocks[i].size);
    }
    return *lower = first, *extent = end - first, MPI_SUCCESS;
}

int MPI_Type_get_name(MPI_Datatype type, char *name, int *length) {
    ENTER;
    TYPE(type);
    return __mpi_copy_name(name, type->name, length), MPI_SUCCESS;
}

int MPI_Type_set_name(MPI_Datatype type, const char *name) {
    ENTER;
    TYPE(type);
    return __mpi_copy_name(type->name, name, NULL), MPI_SUCCESS;
}

int MPI_Get_address(const void *location, MPI_Aint *address) {
    return *address = (MPI_Aint)location, MPI_SUCCESS;
}

MPI_Aint MPI_Aint_add(MPI_Aint base, MPI_Aint displacement) { return base + displacement; }
MPI_Aint MPI_Aint_diff(MPI_Aint first, MPI_Aint second) { return first - second; }

int MPI_Pack(const void *inbuf, int count, MPI_Datatype type, void *outbuf, int size,
             int *position, MPI_Comm comm) {
    ENTER;
    ANY_COMM(comm);
    DATA(inbuf, count, type);
    REQUIRE(*position + count * type->size <= size, MPI_ERR_TRUNCATE);
    __mpi_pack((char *)outbuf + *position, inbuf, type, count * type->size);
    return *position += count * type->size, MPI_SUCCESS;
}

int MPI_Unpack(const void *inbuf, int size, int *position, void *outbuf, int count,
               MPI_Datatype type, MPI_Comm comm) {
    ENTER;
    ANY_COMM(comm);
    DATA(outbuf, count, type);
    REQUIRE(*position + count * type->size <= size, MPI_ERR_TRUNCATE);
    __mpi_unpack((const char *)inbuf + *position, outbuf, type, count * type->size);
    return *position += count * type->size, MPI_SUCCESS;
}

int MPI_Pack_size(int count, MPI_Datatype type, MPI_Comm comm, int *size) {
    ENTER;
    TYPE(type);
    return *size = count * type->size, MPI_SUCCESS;
}
