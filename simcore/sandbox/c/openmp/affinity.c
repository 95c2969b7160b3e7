/* Shows where a thread runs, in a format such as "host %H thread %0.2n". */
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "internal.h"

enum { LONGEST = 512 };

static const char *const fields[] = {
    "tteam_num", "Tnum_teams", "Lnesting_level", "nthread_num", "Nnum_threads", "aancestor_tnum",
    "Hhost", "Pprocess_id", "inative_thread_id", "Athread_affinity", NULL,
}; /* each is a letter and then a name */
static char *chosen_format;

static const char *usual_format(void) {
    return chosen_format ?: getenv("OMP_AFFINITY_FORMAT") ?: "level %L thread %i affinity %A";
}

void omp_set_affinity_format(const char *format) {
    free(chosen_format);
    chosen_format = strdup(format);
}

size_t omp_get_affinity_format(char *buffer, size_t size) {
    return snprintf(buffer, size, "%s", usual_format());
}

static char take_field(const char **format) {
    if (**format != '{') return *(*format)++;
    size_t length = strcspn(++*format, "}");
    for (const char *const *field = fields; *field && (*format)[length]; field++)
        if (strlen(*field + 1) == length && !strncmp(*field + 1, *format, length))
            return *format += length + 1, **field;
    __omp_give_up("unsupported long type name in affinity format");
}

static void describe_cpus(char *text) {
    cpu_set_t set;
    sched_getaffinity(0, sizeof set, &set);
    int first = 0, count = CPU_COUNT(&set);
    while (!CPU_ISSET(first, &set)) first++;
    if (omp_get_proc_bind() || count == 1) sprintf(text, "%d", sched_getcpu());
    else sprintf(text, "%d-%d", first, first + count - 1);
}

static void describe(char field, char text[LONGEST]) {
    switch (field) {
    case 't': sprintf(text, "%d", omp_get_team_num()); break;
    case 'T': sprintf(text, "%d", omp_get_num_teams()); break;
    case 'L': sprintf(text, "%d", omp_get_level()); break;
    case 'n': sprintf(text, "%d", omp_get_thread_num()); break;
    case 'N': sprintf(text, "%d", omp_get_num_threads()); break;
    case 'a': sprintf(text, "%d", omp_get_ancestor_thread_num(omp_get_level() - 1)); break;
    case 'P': sprintf(text, "%d", getpid()); break;
    case 'i': sprintf(text, "%p", (void *)pthread_self()); break;
    case 'H': gethostname(text, LONGEST); break;
    case 'A': describe_cpus(text); break;
    case '%': strcpy(text, "%"); break;
    default:
        sprintf(text, "unsupported type %c in affinity format", field ?: '?');
        __omp_give_up(text);
    }
}

static void put(char *buffer, size_t size, size_t *length, char character) {
    if (++*length < size) buffer[*length - 1] = character;
}

size_t omp_capture_affinity(char *buffer, size_t size, const char *format) {
    size_t length = 0;
    for (format = format && *format ? format : usual_format(); *format;) {
        if (*format++ != '%') {
            put(buffer, size, &length, format[-1]);
            continue;
        }
        char text[LONGEST], filler = *format == '0' ? *format++ : ' ';
        int is_right = *format == '.';
        long width = strtol(format + is_right, (char **)&format, 10);
        describe(take_field(&format), text);
        long missing = width - strlen(text);
        while (is_right && missing-- > 0) put(buffer, size, &length, filler);
        for (char *next = text; *next; next++) put(buffer, size, &length, *next);
        while (missing-- > 0) put(buffer, size, &length, ' ');
    }
    if (size) buffer[length < size ? length : size - 1] = 0;
    return length;
}

void omp_display_affinity(const char *format) {
    char line[LONGEST];
    omp_capture_affinity(line, sizeof line, format);
    fprintf(stderr, "%s\n", line);
}

/* For OMP_DISPLAY_AFFINITY, as a thread enters a parallel region. */
void __omp_display_new_affinity(const struct team *team) {
    static _Thread_local int size, level;
    if (size != team->size || level != team->level) omp_display_affinity(NULL);
    size = team->size, level = team->level;
}
