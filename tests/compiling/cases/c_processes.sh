# fork, wait, pipes, exec, signals between processes, and memory that they share.
cat > family.c <<'END'
#include <errno.h>
#include <error.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>
static volatile sig_atomic_t heard;
static void hear(int signal) { heard++; }
static void report(const char *what, pid_t pid) {
    int status;
    waitpid(pid, &status, 0);
    printf("%s: exit %d, signal %d\n", what, WIFEXITED(status) ? WEXITSTATUS(status) : -1,
           WIFSIGNALED(status) ? WTERMSIG(status) : 0);
    fflush(stdout);
}
static int depth(int n) {
    int status;
    if (!n) return 0;
    if (!fork()) _exit(1 + depth(n - 1));
    return wait(&status), WEXITSTATUS(status);
}
int main(void) {
    int own, fds[2];
    pid_t pid, parent = getpid();
    scanf("%d", &own);
    printf("buffered twice\n");
    if (!(pid = fork())) exit(++own + (getppid() == parent));
    report("copy", pid);
    printf("own %d, depth %d\n", own, depth(4));
    fflush(stdout);

    signal(SIGUSR1, hear);
    if (!(pid = fork())) _exit(kill(parent, SIGUSR1));
    report("signaller", pid);
    if (!(pid = fork())) _exit(heard);
    report("after a handler", pid);
    if (!(pid = fork())) for (;;) pause();
    kill(pid, SIGTERM);
    report("killed", pid);
    if (!(pid = fork())) *(volatile int *)0 = 1;
    report("crashed", pid);

    pipe(fds);
    if (!(pid = fork())) {
        dup2(fds[0], 0), close(fds[0]), close(fds[1]);
        execlp("sort", "sort", "-r", NULL);
    }
    dprintf(fds[1], "a\nc\nb\n"), close(fds[0]), close(fds[1]);
    report("sort", pid);
    if (!(pid = fork())) execl("/bin/sleep", "sleep", "50", NULL);
    usleep(50000), kill(pid, SIGKILL);
    report("sleep", pid);
    if (!(pid = fork())) execvp("absent", (char *[]){"absent", NULL}), error(127, errno, "exec");
    report("absent", pid);

    struct { sem_t lock; long total; } *all =
        mmap(NULL, sizeof *all, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    sem_init(&all->lock, 1, 1);
    for (int n = 1; n <= 3; n++) {
        if (!fork()) {
            sem_wait(&all->lock);
            long before = all->total;
            usleep(1000);
            all->total = before + n;
            _exit(sem_post(&all->lock));
        }
        if (n == 2) wait(NULL), wait(NULL), printf("so far %ld\n", all->total);
    }
    while (wait(NULL) > 0) continue;
    printf("total %ld: %m\n", all->total);
}
END
gcc -O2 -w family.c -o family && echo 40 | ./family
cat > casts.c <<'END'
#include <stdio.h>
#include <stdlib.h>
int bye(void) { return puts("bye"); }
long compare(int *a, int *b) { return *a - *b; }
int show(int n, double x) { return printf("%d %g\n", n, x); }
void crash(int *cell) { *cell = 1; }
int main(int argc, char **argv) {
    int numbers[] = {3, 1, 2};
    atexit((void *)bye);
    qsort(numbers, 3, sizeof(int), (void *)compare);
    void (*volatile call)(double, long, char *) = (void *)show;
    call(2.5, numbers[0], "ignored");
    int (*volatile other)(void *) = (void *)crash;
    return argc > 1 ? other(NULL) : 0;
}
END
gcc casts.c -o casts && ./casts
