/* Does what each pair of arguments says, in turn. */
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static volatile sig_atomic_t caught;
static void note(int signal) { caught = signal; }

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + time.tv_nsec / 1e9;
}

int main(int argc, char **argv) {
    double began = now();
    setvbuf(stdout, NULL, _IOLBF, 0);
    for (char **word = argv + 1; word < argv + argc - 1; word += 2) {
        long n = atol(word[1]);
        if (!strcmp(*word, "work"))
            for (volatile long i = 0; i < n * 1000000 && !caught; i++) {}
        if (!strcmp(*word, "sleep")) sleep(n);
        if (!strcmp(*word, "say")) puts(word[1]);
        if (!strcmp(*word, "time")) printf("%.6f\n", now() - began);
        if (!strcmp(*word, "catch")) signal(n, note);
        if (!strcmp(*word, "mkdir")) puts(mkdir(word[1], 0777) ? strerror(errno) : "made");
        if (!strcmp(*word, "exists")) puts(access(word[1], F_OK) ? "no" : "yes");
        if (!strcmp(*word, "exit")) return n;
        if (!strcmp(*word, "abort")) abort();
        if (!strcmp(*word, "hold")) {
            char *volatile block = malloc(n << 20);
            if (!block) puts("null");
        }
        if (!strcmp(*word, "count")) {
            static char buffer[1 << 16];
            long total = 0, got;
            while ((got = read(0, buffer, sizeof buffer)) > 0) total += got;
            printf("%ld bytes\n", total);
        }
        if (!strcmp(*word, "line")) {
            char line[100];
            if (fgets(line, sizeof line, stdin)) printf("got %s", line);
        }
    }
    if (caught) printf("caught %d\n", caught);
}
