/* Finds data races in the log, with vector clocks.

   Every shortcut here makes more accesses count as ordered, so a race can be missed but not
   invented: threads share clocks, keys share slots, and cells forget. */
#include "internal.h"

enum { CLOCKS = 32, KEY_SLOTS = 1 << 11, CELLS = 1 << 17, LONGEST_ACCESS = 256, MOST_RACES = 8 };
enum { LOGS_IN_A_SAMPLE = 4, LOGS_BETWEEN_SAMPLES = 256 };

typedef uint32_t clock_vector[CLOCKS];
struct access { uint32_t time, place; uint16_t thread; uint8_t bytes; };
/* The latest accesses to one aligned word of 8 bytes. */
struct cell { uint32_t word; struct access write, read; };
struct key { clock_vector clock; uint32_t address, value; };

static clock_vector clocks[CLOCKS];
static struct key *keys;
static struct cell *cells;
static struct { uint32_t one, other; } reported[MOST_RACES];
static int races, has_skipped_order;
static long allowance = 1, logs_since_allowance; /* events that may still be checked in full */

static void join(uint32_t *restrict into, const uint32_t *restrict other) {
    for (int i = 0; i < CLOCKS; i++) into[i] = other[i] > into[i] ? other[i] : into[i];
}

static void join_everything(uint32_t *into) {
    for (int i = 0; i < CLOCKS; i++) into[i] = clocks[i][i];
}

static void order_everything(void) {
    for (int i = 0; i < CLOCKS; i++) join_everything(clocks[i]);
    for (int i = 0; i < CLOCKS; i++) clocks[i][i]++;
}

static void report(struct access earlier, int wrote, struct access later, int writes) {
    for (int i = 0; i < races; i++) {
        if (reported[i].one == earlier.place && reported[i].other == later.place) return;
        if (reported[i].one == later.place && reported[i].other == earlier.place) return;
    }
    if (races == MOST_RACES) return;
    reported[races].one = earlier.place;
    reported[races++].other = later.place;
    host_race_found((char *)(uintptr_t)earlier.place, wrote, earlier.thread,
                    (char *)(uintptr_t)later.place, writes, later.thread);
}

static int is_unordered(struct access earlier, const uint32_t *clock) {
    return earlier.time > clock[earlier.thread % CLOCKS];
}

static void remember(struct access *kept, struct access access) {
    if (kept->time == access.time && kept->thread == access.thread && kept->place == access.place)
        access.bytes |= kept->bytes;
    *kept = access;
}

static void check(const struct event *event, int writes) {
    const uint32_t *clock = clocks[event->thread % CLOCKS];
    struct access access = {clock[event->thread % CLOCKS], event->detail, event->thread};
    uint32_t size = event->kind >> KIND_BITS;
    uint64_t at = event->address, end = at + (size < LONGEST_ACCESS ? size : LONGEST_ACCESS);
    for (; at < end; at = (at | 7) + 1) {
        struct cell *cell = &cells[at / 8 % CELLS];
        if (cell->word != at / 8) *cell = (struct cell){at / 8};
        access.bytes = (end - at < 8 ? (1 << (end - at)) - 1 : 255) << at % 8;
        if (cell->write.bytes & access.bytes && is_unordered(cell->write, clock))
            report(cell->write, 1, access, writes);
        int other_reads = cell->read.bytes & access.bytes && is_unordered(cell->read, clock);
        if (writes && other_reads) report(cell->read, 0, access, 1);
        if (writes) remember(&cell->write, access);
        else if (!other_reads) remember(&cell->read, access);
    }
}

static void forget(uint64_t start, uint64_t size) {
    uint64_t first = start / 8, count = size / 8;
    for (uint64_t i = 0; i < count && i < CELLS; i++) {
        struct cell *cell = &cells[(first + i) % CELLS];
        if (cell->word - first < count) cell->word = 0;
    }
}

static void order(const struct event *event) {
    uint32_t *clock = clocks[event->thread % CLOCKS];
    struct key *key = &keys[event->address * 2654435761U >> 21];
    /* The C++ library sets some flags itself, such as a static variable's, and logs nothing. */
    int is_unexplained = event->detail && (key->address != event->address || key->value != event->detail);
    if (event->kind == ATOMIC_LOAD && is_unexplained) join_everything(key->clock);
    if (event->kind >= ATOMIC_LOAD) key->address = event->address, key->value = event->detail;
    if (event->kind != PUBLISH) join(clock, key->clock);
    if (event->kind == PUBLISH || event->kind == ATOMIC_UPDATE) {
        join(key->clock, clock);
        clock[event->thread % CLOCKS]++;
    }
}

void __prepare_for_races(void) {
    keys = calloc(KEY_SLOTS, sizeof *keys);
    cells = calloc(CELLS, sizeof *cells);
    if (!keys || !cells) abort();
    order_everything();
}

void __find_races(const struct event *event, const struct event *end, int has_order) {
    if (event == end) return;
    if (allowance <= 0 && ++logs_since_allowance % LOGS_BETWEEN_SAMPLES >= LOGS_IN_A_SAMPLE) {
        if (has_order) has_skipped_order = 1;
        return;
    }
    allowance = host_race_analysis(end - event);
    if (has_skipped_order) order_everything();
    has_skipped_order = 0;
    for (; event < end; event++) {
        int kind = event->kind % (1 << KIND_BITS);
        if (kind <= WRITE) check(event, kind == WRITE);
        else if (kind == FORGET) forget(event->address, event->detail);
        else order(event);
    }
    host_race_analysis(0);
}
