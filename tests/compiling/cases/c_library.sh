# Where courses notice the C library: numbers, sequences, options, files, signals and commands.
cat > tour.c <<'END'
#include <complex.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <float.h>
#include <getopt.h>
#include <math.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
static jmp_buf back;
static volatile sig_atomic_t got;
static volatile double zero;
static double large[2000][2000];
static void dive(int n) { if (!n) longjmp(back, 7); dive(n - 1); }
static void note(int signal) { got = signal; }
static void ring() { got = -1; }
static void numbers(void) {
    long double sum = 0;
    for (int i = 1; i <= 1000; i++) sum += 1.0L / i;
    printf("%.15Lf %Lg %.10Lf %p|%+08.3f|%a|%g %g\n", sum, sum * 1e300L * 1e300L, sqrtl(2 + zero), NULL, M_PI, 0.1, 1e-320, DBL_MAX);
    printf("%.17g %.17g %.20f %f\n", strtod("0.1e-5", 0), atof("123456789.123456789e100"), 0.1, 1e22);
    printf("%f %f ", 1 / zero, fabs(sqrt(zero - 1)));
    printf("%s\n", strerror(errno));
    printf("%.17g %.17g %.17g %.17g\n", sin(1e10 + zero), exp(3.3 + zero), pow(2.5 + zero, 7.1), log(7 + zero));
    double complex c = cexp(I * (1 + zero)) / (2 + zero + 3 * I);
    printf("%.15g %.15g\n", creal(c), cimag(c));
    unsigned __int128 wide = (unsigned __int128)(0xfffffffffffffff1UL + !zero) * 0xfffffffffffffff3UL;
    printf("%lu %g %zu %zu\n", (ulong)(wide % 1000000007), (double)wide, sizeof(long), sizeof(void *));
    uint seed = 5;
    printf("%d ", rand_r(&seed));
    printf("%d ", rand());
    srand(4000000000u);
    struct drand48_data state;
    double drawn;
    srand48_r(9, &state);
    drand48_r(&state, &drawn);
    printf("%ld %.12f\n", random(), drawn);
}
static void signals(void) {
    signal(SIGUSR1, note);
    raise(SIGUSR1);
    printf("got %d\n", got);
    signal(SIGALRM, note);
    alarm(1);
    printf("woken early %d, ", sleep(5) > 2);
    printf("by %d\n", got);
    signal(SIGALRM, ring);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 0}, {0, 2000}}, NULL);
    for (int i = 0; i < 200000000 && got != -1; i++) continue;
    printf("the loop saw %d\n", got);
}
static void files(void) {
    char text[99];
    struct stat details;
    mkdir("d", 0777);
    chdir("d");
    FILE *f = fopen("x.txt", "w");
    fputs("one\ntwo\n", f);
    fclose(f);
    rename("x.txt", "y.txt");
    stat("../d/y.txt", &details);
    int entries = 0;
    for (DIR *folder = opendir("."); readdir(folder);) entries++;
    printf("%ld bytes, %d entries\n", details.st_size, entries);
    freopen("y.txt", "r", stdin);
    while (fgets(text, sizeof text, stdin)) printf("> %s", text);
    printf("status %d\n", WEXITSTATUS(system("ls; exit 3")));
    for (f = popen("sort -r y.txt", "r"); fgets(text, sizeof text, f);) printf("< %s", text);
    printf("status %d\n", pclose(f));
    int kept = dup(1);
    dup2(open("log", O_WRONLY | O_CREAT, 0644), 1);
    puts("logged");
    dup2(kept, 1);
    printf("%s|%s|%s", strerror(EISDIR), strerror(999), ctime(&(time_t){1700000000}));
}
int main(int argc, char **argv) {
    setvbuf(stdout, NULL, _IOLBF, 0);
    struct option options[] = {{"size", 1, 0, 's'}, {"silent", 0, 0, 'q'}, {"out", 2, 0, 'o'}, {0}};
    for (int c; (c = getopt_long(argc, argv, "s:qo::", options, 0)) != -1;) printf("[%c %s]\n", c, optarg ? optarg : "-");
    while (optind < argc) printf("operand %s\n", argv[optind++]);
    int jumped = setjmp(back);
    if (!jumped) dive(5);
    large[argc][argc] = jumped;
    printf("%g\n", large[13][13] + large[1999][1999]);
    numbers();
    signals();
    files();
}
END
gcc -O1 -c tour.c && gcc tour.o -o tour -lm && ./tour x --size=3 y --si -qs 4 --out -z --nope -- -q w
cat d/log
cat > blocks.c <<'END'
#include <stdio.h>
void main() {
    for (int i = 0; i < 700; i++) {
        printf("line %d\n", i);
        if (i == 600) fprintf(stderr, "ERROR\n");
    }
}
END
gcc blocks.c -o blocks; ./blocks > out 2>&1; grep -n -A1 ERROR out
