# A signal from outside waits while it is blocked.
cat > b.c <<'END'
#include <locale.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>
int main(void) {
    sigset_t set;
    int signal;
    sigfillset(&set);
    sigprocmask(SIG_BLOCK, &set, NULL);
    sigdelset(&set, SIGTERM);
    sigwait(&set, &signal);
    printf("got %d in %s\n", signal, setlocale(LC_ALL, "C.UTF-8"));
    fflush(stdout);
    sigemptyset(&set);
    sigprocmask(SIG_SETMASK, &set, NULL);
    puts("not reached");
}
END
gcc b.c; ./a.out & sleep 0.3; kill $!; sleep 0.3; kill -USR1 $!; wait $!; echo $?
