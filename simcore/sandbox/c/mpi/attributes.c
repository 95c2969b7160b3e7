/* Attributes of communicators, and info objects. */
#include "internal.h"
#include <limits.h>

struct attribute { int key; void *value; struct attribute *next; };
struct hint { char *key, *value; struct hint *next; };
struct mpi_info { struct hint *hints; };

enum { FIRST_KEY = 16, MOST_KEYS = 256 };
static struct {
    MPI_Comm_copy_attr_function *copy;
    MPI_Comm_delete_attr_function *forget;
    void *state;
} keys[MOST_KEYS];
static int key_count = FIRST_KEY;
static int built_in[] = {
    [MPI_TAG_UB] = INT_MAX, [MPI_HOST] = MPI_PROC_NULL, [MPI_IO] = MPI_ANY_SOURCE,
    [MPI_WTIME_IS_GLOBAL] = 0, [MPI_APPNUM] = 0, [MPI_UNIVERSE_SIZE] = 0,
};
#define KEY(key) REQUIRE(key >= FIRST_KEY && key < key_count, MPI_ERR_KEYVAL)

static MPI_Comm handle_of(MPI_Comm comm) {
    return comm == &__mpi_world ? MPI_COMM_WORLD : comm == &__mpi_self ? MPI_COMM_SELF : comm;
}

static struct attribute **find(MPI_Comm comm, int key) {
    struct attribute **link = &comm->attributes;
    while (*link && (*link)->key != key) link = &(*link)->next;
    return link;
}

int MPI_COMM_DUP_FN(MPI_Comm comm, int key, void *state, void *value, void *copy, int *flag) {
    return *(void **)copy = value, *flag = true, MPI_SUCCESS;
}

int MPI_Comm_create_keyval(MPI_Comm_copy_attr_function *copy,
                           MPI_Comm_delete_attr_function *forget, int *key, void *state) {
    ENTER;
    REQUIRE(key_count < MOST_KEYS, MPI_ERR_NO_MEM);
    *key = key_count++;
    keys[*key].copy = copy, keys[*key].forget = forget, keys[*key].state = state;
    return MPI_SUCCESS;
}

int MPI_Comm_free_keyval(int *key) { return *key = MPI_KEYVAL_INVALID, MPI_SUCCESS; }

int MPI_Comm_delete_attr(MPI_Comm comm, int key) {
    ENTER;
    ANY_COMM(comm);
    KEY(key);
    struct attribute **link = find(comm, key), *found = *link;
    REQUIRE(found, MPI_ERR_KEYVAL);
    void *value = found->value;
    *link = found->next, free(found);
    if (!keys[key].forget) return MPI_SUCCESS;
    return keys[key].forget(handle_of(comm), key, value, keys[key].state);
}

int MPI_Comm_set_attr(MPI_Comm comm, int key, void *value) {
    ENTER;
    ANY_COMM(comm);
    KEY(key);
    if (*find(comm, key)) TRY(MPI_Comm_delete_attr(comm, key));
    struct attribute *attribute = NEW(struct attribute, 1);
    *attribute = (struct attribute){key, value, comm->attributes};
    return comm->attributes = attribute, MPI_SUCCESS;
}

int MPI_Comm_get_attr(MPI_Comm comm, int key, void *value, int *flag) {
    ENTER;
    ANY_COMM(comm);
    built_in[MPI_UNIVERSE_SIZE] = __mpi_world.size;
    if ((*flag = key >= 0 && key <= MPI_UNIVERSE_SIZE)) return *(int **)value = built_in + key,
            MPI_SUCCESS;
    KEY(key);
    struct attribute *found = *find(comm, key);
    if ((*flag = found != NULL)) *(void **)value = found->value;
    return MPI_SUCCESS;
}

int __mpi_copy_attributes(MPI_Comm from, MPI_Comm to) {
    for (struct attribute *each = from->attributes; each; each = each->next) {
        int key = each->key, is_copied = false;
        void *copy;
        if (keys[key].copy)
            TRY(keys[key].copy(handle_of(from), key, keys[key].state, each->value, &copy,
                    &is_copied));
        if (is_copied) TRY(MPI_Comm_set_attr(to, key, copy));
    }
    return MPI_SUCCESS;
}

int __mpi_delete_attributes(MPI_Comm comm) {
    while (comm->attributes) TRY(MPI_Comm_delete_attr(comm, comm->attributes->key));
    return MPI_SUCCESS;
}

#define INFO ENTER; REQUIRE(info, MPI_ERR_INFO)

static struct hint **find_hint(MPI_Info info, const char *key) {
    struct hint **link = &info->hints;
    while (*link && strcmp((*link)->key, key)) link = &(*link)->next;
    return link;
}

int MPI_Info_create(MPI_Info *info) { return *info = NEW(struct mpi_info, 1), MPI_SUCCESS; }

int MPI_Info_set(MPI_Info info, const char *key, const char *value) {
    INFO;
    REQUIRE(*key && strlen(key) < MPI_MAX_INFO_KEY, MPI_ERR_INFO_KEY);
    struct hint **link = find_hint(info, key);
    if (!*link) (*link = NEW(struct hint, 1))->key = strdup(key);
    return free((*link)->value), (*link)->value = strdup(value), MPI_SUCCESS;
}

int MPI_Info_get(MPI_Info info, const char *key, int room, char *value, int *flag) {
    INFO;
    struct hint *hint = *find_hint(info, key);
    if ((*flag = hint != NULL)) strlcpy(value, hint->value, room + 1);
    return MPI_SUCCESS;
}

int MPI_Info_get_valuelen(MPI_Info info, const char *key, int *length, int *flag) {
    INFO;
    struct hint *hint = *find_hint(info, key);
    if ((*flag = hint != NULL)) *length = strlen(hint->value);
    return MPI_SUCCESS;
}

int MPI_Info_delete(MPI_Info info, const char *key) {
    INFO;
    struct hint **link = find_hint(info, key), *hint = *link;
    REQUIRE(hint, MPI_ERR_INFO_NOKEY);
    return *link = hint->next, free(hint->key), free(hint->value), free(hint), MPI_SUCCESS;
}

int MPI_Info_get_nkeys(MPI_Info info, int *count) {
    INFO;
    *count = 0;
    for (struct hint *hint = info->hints; hint; hint = hint->next) ++*count;
    return MPI_SUCCESS;
}

int MPI_Info_get_nthkey(MPI_Info info, int index, char *key) {
    INFO;
    struct hint *hint = info->hints;
    while (hint && index--) hint = hint->next;
    REQUIRE(hint, MPI_ERR_INFO_KEY);
    return strcpy(key, hint->key), MPI_SUCCESS;
}

int MPI_Info_dup(MPI_Info info, MPI_Info *copy) {
    INFO;
    MPI_Info_create(copy);
    for (struct hint *hint = info->hints; hint; hint = hint->next)
        MPI_Info_set(*copy, hint->key, hint->value);
    return MPI_SUCCESS;
}

int MPI_Info_free(MPI_Info *handle) {
    MPI_Info info = *handle;
    INFO;
    while (info->hints) MPI_Info_delete(info, info->hints->key);
    return free(info), *handle = MPI_INFO_NULL, MPI_SUCCESS;
}
