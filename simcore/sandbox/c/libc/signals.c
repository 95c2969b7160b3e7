/* Signals. The host stops the main thread for one that it sends, and calls __handle_signals. */
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#include "host.h"
#include "program.h"

#define BIT(signal) (1UL << ((signal) - 1))
#define HARMLESS (BIT(SIGCHLD) | BIT(SIGURG) | BIT(SIGWINCH) | BIT(SIGCONT))
#define NEVER_HELD (BIT(SIGKILL) | BIT(SIGSTOP) | BIT(SIGTSTP) | BIT(SIGTTIN) | BIT(SIGTTOU) | \
                    BIT(SIGCONT) | BIT(SIGSEGV) | BIT(SIGFPE))

static struct sigaction actions[_NSIG];
static char parameters[_NSIG];
static unsigned long blocked, ever_blocked;
static volatile unsigned long pending;

static int is_signal(int signal) { return signal > 0 && signal < _NSIG; }

/* It runs as the interrupted thread, whose locks and errno it shares, on a stack of its own. */
__attribute__((export_name("__handle_signals"))) void __handle_signals(void *thread_locals) {
    __program.use_thread_locals(__program.first_thread_locals, 0);
    use_thread_locals(thread_locals, 0);
    for (int signal; (signal = host_take_signal());) raise(signal);
}

static void set_action(int signal, const struct sigaction *action) {
    enum { DEFAULT, IGNORE, CATCH, STACK = 256 << 10 };
    static char *stack;
    if (!stack && (stack = malloc(STACK)))
        host_handle_signals_on(stack + STACK, __builtin_wasm_tls_base());
    actions[signal] = *action;
    void (*handler)(int) = action->sa_handler;
    if (handler != SIG_DFL && handler != SIG_IGN) parameters[signal] = host_count_parameters(handler);
    int is_left_to_host = handler == SIG_DFL && !(ever_blocked & BIT(signal));
    host_set_signal(signal, is_left_to_host ? DEFAULT : handler == SIG_IGN ? IGNORE : CATCH);
}

int sigaction(int signal, const struct sigaction *restrict new, struct sigaction *restrict old) {
    if (!is_signal(signal) || (new && (signal == SIGKILL || signal == SIGSTOP)))
        return errno = EINVAL, -1;
    if (old) *old = actions[signal];
    if (new) set_action(signal, new);
    return 0;
}
weak_alias(sigaction, __sigaction);

static void set_blocked(unsigned long signals) {
    blocked = signals & ~(BIT(SIGKILL) | BIT(SIGSTOP));
    while (pending & ~blocked) {
        int signal = __builtin_ctzl(pending & ~blocked) + 1;
        pending &= ~BIT(signal);
        raise(signal);
    }
}

int raise(int signal) {
    if (!is_signal(signal)) return errno = EINVAL, -1;
    struct sigaction action = actions[signal];
    unsigned long before = blocked;
    if (blocked & BIT(signal)) {
        pending |= BIT(signal);
    } else if (action.sa_handler == SIG_DFL) {
        if (!(HARMLESS & BIT(signal))) __die_by(signal);
    } else if (action.sa_handler != SIG_IGN) {
        siginfo_t details = {.si_signo = signal, .si_code = SI_TKILL};
        if (action.sa_flags & SA_RESETHAND) set_action(signal, &(struct sigaction){0});
        blocked |= action.sa_mask.__bits[0] | (action.sa_flags & SA_NODEFER ? 0 : BIT(signal));
        if (parameters[signal] == 3) action.sa_sigaction(signal, &details, NULL);
        else if (parameters[signal]) action.sa_handler(signal);
        else ((void (*)(void))action.sa_handler)();
        set_blocked(before);
    }
    return 0;
}

int sigprocmask(int how, const sigset_t *restrict set, sigset_t *restrict old) {
    if (old) *old = (sigset_t){{blocked}};
    if (!set) return 0;
    unsigned long named = set->__bits[0];
    /* The host knows no mask, so it must hand over what could be blocked. */
    unsigned long new = how == SIG_UNBLOCK ? 0 : named & ~ever_blocked & ~NEVER_HELD;
    for (ever_blocked |= new; new; new &= new - 1)
        set_action(__builtin_ctzl(new) + 1, actions + __builtin_ctzl(new) + 1);
    set_blocked(how == SIG_BLOCK ? blocked | named : how == SIG_UNBLOCK ? blocked & ~named : named);
    return 0;
}

/* All threads have one mask. */
int pthread_sigmask(int how, const sigset_t *restrict set, sigset_t *restrict old) {
    return sigprocmask(how, set, old);
}

int sigsuspend(const sigset_t *mask) {
    unsigned long before = blocked, due = pending & ~mask->__bits[0];
    set_blocked(mask->__bits[0]);
    if (!due) pause();
    set_blocked(before);
    return errno = EINTR, -1;
}

int sigwait(const sigset_t *restrict set, int *restrict signal) {
    enum { LONGEST_NAP = 200000000 };
    for (struct timespec nap = {0, 10000}; !(pending & set->__bits[0]); nanosleep(&nap, NULL))
        if (nap.tv_nsec < LONGEST_NAP) nap.tv_nsec += nap.tv_nsec / 2;
    *signal = __builtin_ctzl(pending & set->__bits[0]) + 1;
    pending &= ~BIT(*signal);
    return 0;
}

int sigpending(sigset_t *set) {
    *set = (sigset_t){{pending}};
    return 0;
}

int pause(void) {
    host_poll(&(struct poll_item){POLL_SIGNAL}, 1, NEVER);
    return errno = EINTR, -1;
}

static long nanoseconds(struct timeval time) { return (time.tv_sec * 1000000 + time.tv_usec) * 1000; }

int setitimer(int which, const struct itimerval *restrict new, struct itimerval *restrict old) {
    long left = -1;
    if (which == ITIMER_REAL)
        left = host_set_alarm(nanoseconds(new->it_value), nanoseconds(new->it_interval));
    if (left < 0) return errno = EINVAL, -1;
    if (old) *old = (struct itimerval){.it_value = {left / 1000000000, left % 1000000000 / 1000}};
    return 0;
}

unsigned alarm(unsigned seconds) {
    return (host_set_alarm(seconds * 1000000000L, 0) + 999999999) / 1000000000;
}

void abort(void) {
    blocked &= ~BIT(SIGABRT);
    raise(SIGABRT);
    __die_by(SIGABRT);
}
