/* Signals that a program sends itself. */
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "host.h"

#define BIT(signal) (1UL << ((signal) - 1))
#define HARMLESS (BIT(SIGCHLD) | BIT(SIGURG) | BIT(SIGWINCH) | BIT(SIGCONT))

static struct sigaction actions[_NSIG];
static unsigned long blocked, pending;

static int is_signal(int signal) { return signal > 0 && signal < _NSIG; }

int sigaction(int signal, const struct sigaction *restrict new, struct sigaction *restrict old) {
    if (!is_signal(signal) || (new && (signal == SIGKILL || signal == SIGSTOP)))
        return errno = EINVAL, -1;
    if (old) *old = actions[signal];
    if (new) actions[signal] = *new;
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
        if (action.sa_flags & SA_RESETHAND) actions[signal].sa_handler = SIG_DFL;
        blocked |= action.sa_mask.__bits[0] | (action.sa_flags & SA_NODEFER ? 0 : BIT(signal));
        if (action.sa_flags & SA_SIGINFO) action.sa_sigaction(signal, &details, NULL);
        else action.sa_handler(signal);
        set_blocked(before);
    }
    return 0;
}

int sigprocmask(int how, const sigset_t *restrict set, sigset_t *restrict old) {
    if (old) *old = (sigset_t){{blocked}};
    if (!set) return 0;
    unsigned long named = set->__bits[0];
    set_blocked(how == SIG_BLOCK ? blocked | named : how == SIG_UNBLOCK ? blocked & ~named : named);
    return 0;
}

int sigpending(sigset_t *set) {
    *set = (sigset_t){{pending}};
    return 0;
}

void abort(void) {
    blocked &= ~BIT(SIGABRT);
    raise(SIGABRT);
    __die_by(SIGABRT);
}
