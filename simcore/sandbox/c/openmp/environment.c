/* The OMP_ variables, and the routines that ask about the machine. */
#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <time.h>

#include "internal.h"

enum { SUPPORTED_LEVELS = 255 };

static const char *const schedules[] = {"STATIC", "DYNAMIC", "GUIDED", "AUTO", NULL};
static const char *const truths[] = {"FALSE", "TRUE", NULL};
static const char *const bindings[] = {"FALSE", "TRUE", "MASTER", "CLOSE", "SPREAD", "PRIMARY", NULL};
static struct environment environment;

static void complain(const char *name) {
    fprintf(stderr, "\nlibgomp: Invalid value for environment variable %s\n", name);
}

/* These three take something from the start of `*text`, and the spaces around it. */
static int take(const char **text, const char *word) {
    *text += strspn(*text, " \t");
    if (strncasecmp(*text, word, strlen(word))) return 0;
    *text += strlen(word);
    *text += strspn(*text, " \t");
    return 1;
}

static int take_choice(const char **text, const char *const *words) {
    for (int i = 0; words[i]; i++)
        if (take(text, words[i])) return i;
    return -1;
}

static int take_number(const char **text) {
    long number = strtol(*text, (char **)text, 10);
    take(text, "");
    return number > INT_MAX ? -1 : number;
}

static void read_choice(const char *name, const char *const *words, int *setting) {
    const char *text = getenv(name);
    if (!text) return;
    int choice = take_choice(&text, words);
    if (choice < 0 || (*text && *text != ',')) complain(name);
    else *setting = choice;
}

static void read_number(const char *name, int least, int *setting) {
    const char *text = getenv(name);
    if (!text) return;
    int number = take_number(&text);
    if (number < least || *text) complain(name);
    else *setting = number;
}

static void read_threads(const char *text) {
    int counts[MOST_LEVELS] = {0}, level = 0, count;
    do {
        count = take_number(&text);
        if (level < MOST_LEVELS) counts[level++] = count;
    } while (count > 0 && take(&text, ","));
    if (count <= 0 || *text) return complain("OMP_NUM_THREADS");
    memcpy(environment.threads_at_level, counts, sizeof counts);
    environment.controls.threads = counts[0];
    if (level > 1) environment.controls.most_active_levels = SUPPORTED_LEVELS;
}

static void read_schedule(const char *text) {
    if (!take(&text, "monotonic:")) take(&text, "nonmonotonic:");
    int schedule = 1 + take_choice(&text, schedules);
    int chunk = take(&text, ",") ? take_number(&text) : 0;
    if (!schedule) {
        fputs("\nlibgomp: Unknown value for environment variable OMP_SCHEDULE\n", stderr);
    } else if (*text || chunk < 0) {
        complain("OMP_SCHEDULE");
    } else {
        environment.controls.schedule = schedule;
        environment.controls.chunk = chunk ?: schedule != omp_sched_static;
    }
}

static void read_stack_size(const char *text) {
    long number = take_number(&text);
    int unit = take_choice(&text, (const char *const[]){"B", "K", "M", "G", NULL});
    if (number <= 0 || *text) return complain("OMP_STACKSIZE");
    /* All of a process's memory is 1 GB, so a generous setting is not taken at its word. */
    size_t size = number << 10 * (unit < 0 ? 1 : unit), most = (512 << 20) / environment.controls.threads;
    environment.stack_size = size < most ? size : most;
}

const struct environment *__omp_environment(void) {
    struct controls *controls = &environment.controls;
    if (controls->threads) return &environment;
    *controls = (struct controls){omp_get_num_procs(), 0, 1, omp_sched_dynamic, 1};
    environment.thread_limit = INT_MAX;
    environment.binding = getenv("OMP_PLACES") != NULL;
    const char *text;
    if ((text = getenv("OMP_NUM_THREADS"))) read_threads(text);
    if ((text = getenv("OMP_SCHEDULE"))) read_schedule(text);
    if ((text = getenv("OMP_STACKSIZE"))) read_stack_size(text);
    int is_nested = -1, is_shown = 0;
    read_choice("OMP_NESTED", truths, &is_nested);
    if (is_nested >= 0) controls->most_active_levels = is_nested ? SUPPORTED_LEVELS : 1;
    read_number("OMP_MAX_ACTIVE_LEVELS", 0, &controls->most_active_levels);
    read_number("OMP_THREAD_LIMIT", 1, &environment.thread_limit);
    read_choice("OMP_DYNAMIC", truths, &controls->is_dynamic);
    read_choice("OMP_CANCELLATION", truths, &environment.can_cancel);
    read_choice("OMP_DISPLAY_AFFINITY", truths, &environment.shows_affinity);
    read_choice("OMP_PROC_BIND", bindings, &environment.binding);
    if (environment.binding > omp_proc_bind_spread) environment.binding = omp_proc_bind_primary;
    read_choice("OMP_DISPLAY_ENV", (const char *const[]){"FALSE", "TRUE", "VERBOSE", NULL}, &is_shown);
    if (is_shown) omp_display_env(0);
    return &environment;
}

__attribute__((constructor(102))) static void read_at_start(void) { __omp_environment(); }

void omp_display_env(int is_verbose) {
    const struct controls *controls = &environment.controls;
    char format[200];
    omp_get_affinity_format(format, sizeof format);
    fprintf(stderr,
            "\nOPENMP DISPLAY ENVIRONMENT BEGIN\n  _OPENMP = '201511'\n  OMP_DYNAMIC = '%s'\n"
            "  OMP_NESTED = '%s'\n  OMP_NUM_THREADS = '%d'\n  OMP_SCHEDULE = '%s'\n"
            "  OMP_PROC_BIND = '%s'\n  OMP_PLACES = '",
            truths[controls->is_dynamic], truths[controls->most_active_levels > 1],
            controls->threads, schedules[controls->schedule - 1], bindings[environment.binding]);
    for (int place = 0, cpu; place < omp_get_num_places(); place++)
        omp_get_place_proc_ids(place, &cpu), fprintf(stderr, place ? ",{%d}" : "{%d}", cpu);
    fprintf(stderr,
            "'\n  OMP_STACKSIZE = '%zu'\n  OMP_WAIT_POLICY = 'PASSIVE'\n  OMP_THREAD_LIMIT = '%u'\n"
            "  OMP_MAX_ACTIVE_LEVELS = '%d'\n  OMP_NUM_TEAMS = '0'\n  OMP_TEAMS_THREAD_LIMIT = '0'\n"
            "  OMP_CANCELLATION = '%s'\n  OMP_DEFAULT_DEVICE = '0'\n  OMP_MAX_TASK_PRIORITY = '0'\n"
            "  OMP_DISPLAY_AFFINITY = '%s'\n  OMP_AFFINITY_FORMAT = '%s'\n"
            "  OMP_ALLOCATOR = 'omp_default_mem_alloc'\n  OMP_TARGET_OFFLOAD = 'DEFAULT'\n"
            "OPENMP DISPLAY ENVIRONMENT END\n",
            environment.stack_size, environment.thread_limit < INT_MAX ? environment.thread_limit : UINT_MAX,
            controls->most_active_levels, truths[environment.can_cancel],
            truths[environment.shows_affinity], format);
}

void omp_set_num_threads(int count) { me()->controls.threads = count > 0 ? count : 1; }
int omp_get_max_threads(void) { return me()->controls.threads; }
void omp_set_dynamic(int is_dynamic) { me()->controls.is_dynamic = !!is_dynamic; }
int omp_get_dynamic(void) { return me()->controls.is_dynamic; }
int omp_get_max_active_levels(void) { return me()->controls.most_active_levels; }
int omp_get_supported_active_levels(void) { return SUPPORTED_LEVELS; }
void omp_set_nested(int is_nested) { omp_set_max_active_levels(is_nested ? SUPPORTED_LEVELS : 1); }
int omp_get_thread_limit(void) { return environment.thread_limit; }
int omp_get_cancellation(void) { return environment.can_cancel; }
int omp_get_max_task_priority(void) { return 0; }

int omp_get_nested(void) {
    return omp_get_max_active_levels() > 1 && omp_get_max_active_levels() > omp_get_active_level();
}

void omp_set_max_active_levels(int levels) {
    if (levels >= 0) me()->controls.most_active_levels = levels < SUPPORTED_LEVELS ? levels : SUPPORTED_LEVELS;
}

void omp_set_schedule(omp_sched_t schedule, int chunk) {
    schedule &= ~omp_sched_monotonic;
    if (schedule < omp_sched_static || schedule > omp_sched_auto) return;
    me()->controls.schedule = schedule;
    me()->controls.chunk = chunk > 0 ? chunk : schedule != omp_sched_static;
}

void omp_get_schedule(omp_sched_t *schedule, int *chunk) {
    *schedule = me()->controls.schedule;
    *chunk = me()->controls.chunk;
}

static int count_cpus_below(int end) {
    cpu_set_t set;
    int count = 0;
    sched_getaffinity(0, sizeof set, &set);
    for (int cpu = 0; cpu < end; cpu++) count += CPU_ISSET(cpu, &set) != 0;
    return count;
}

int omp_get_num_procs(void) { return count_cpus_below(CPU_SETSIZE); }

/* When threads are bound, each of the process's CPUs is a place. */
omp_proc_bind_t omp_get_proc_bind(void) { return environment.binding; }
int omp_get_num_places(void) { return environment.binding ? omp_get_num_procs() : 0; }
int omp_get_place_num(void) { return environment.binding ? count_cpus_below(sched_getcpu()) : -1; }
int omp_get_place_num_procs(int place) { return place >= 0 && place < omp_get_num_places(); }

int omp_get_partition_num_places(void) { return omp_get_num_places(); }

void omp_get_partition_place_nums(int *places) {
    for (int place = omp_get_num_places(); place--;) places[place] = place;
}

void omp_get_place_proc_ids(int place, int *ids) {
    if (!omp_get_place_num_procs(place)) return;
    for (*ids = 0; count_cpus_below(*ids + 1) <= place;) ++*ids;
}

/* There are no devices, so a target region runs on the host. */
int omp_get_num_devices(void) { return 0; }
static int default_device;
void omp_set_default_device(int device) { default_device = device; }
int omp_get_default_device(void) { return default_device; }
int omp_get_initial_device(void) { return 0; }
int omp_get_device_num(void) { return 0; }
int omp_is_initial_device(void) { return 1; }

double omp_get_wtick(void) { return 1e-9; }

double omp_get_wtime(void) {
    static time_t origin; /* a double could not hold the nanoseconds of a date */
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    if (!origin) origin = now.tv_sec - 1000;
    return (now.tv_sec - origin) + now.tv_nsec * 1e-9;
}
