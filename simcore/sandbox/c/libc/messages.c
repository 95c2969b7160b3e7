/* The texts of error numbers and signals, as glibc words them. */
#include <errno.h>
#include <locale.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

#define COUNT(array) (int)(sizeof array / sizeof *array)

static const char *const errors[] = {
    [0] = "Success", [EPERM] = "Operation not permitted", [ENOENT] = "No such file or directory",
    [ESRCH] = "No such process", [EINTR] = "Interrupted system call", [EIO] = "Input/output error",
    [ENXIO] = "No such device or address", [E2BIG] = "Argument list too long",
    [ENOEXEC] = "Exec format error", [EBADF] = "Bad file descriptor",
    [ECHILD] = "No child processes", [EAGAIN] = "Resource temporarily unavailable",
    [ENOMEM] = "Cannot allocate memory", [EACCES] = "Permission denied", [EFAULT] = "Bad address",
    [ENOTBLK] = "Block device required", [EBUSY] = "Device or resource busy",
    [EEXIST] = "File exists", [EXDEV] = "Invalid cross-device link", [ENODEV] = "No such device",
    [ENOTDIR] = "Not a directory", [EISDIR] = "Is a directory", [EINVAL] = "Invalid argument",
    [ENFILE] = "Too many open files in system", [EMFILE] = "Too many open files",
    [ENOTTY] = "Inappropriate ioctl for device", [ETXTBSY] = "Text file busy",
    [EFBIG] = "File too large", [ENOSPC] = "No space left on device", [ESPIPE] = "Illegal seek",
    [EROFS] = "Read-only file system", [EMLINK] = "Too many links", [EPIPE] = "Broken pipe",
    [EDOM] = "Numerical argument out of domain", [ERANGE] = "Numerical result out of range",
    [EDEADLK] = "Resource deadlock avoided", [ENAMETOOLONG] = "File name too long",
    [ENOLCK] = "No locks available", [ENOSYS] = "Function not implemented",
    [ENOTEMPTY] = "Directory not empty", [ELOOP] = "Too many levels of symbolic links",
    [ENOMSG] = "No message of desired type", [ENODATA] = "No data available",
    [ETIME] = "Timer expired", [EPROTO] = "Protocol error", [EBADMSG] = "Bad message",
    [EOVERFLOW] = "Value too large for defined data type",
    [EILSEQ] = "Invalid or incomplete multibyte or wide character",
    [ENOTSOCK] = "Socket operation on non-socket", [ENOTSUP] = "Operation not supported",
    [EADDRINUSE] = "Address already in use", [ECONNRESET] = "Connection reset by peer",
    [ETIMEDOUT] = "Connection timed out", [ECONNREFUSED] = "Connection refused",
    [EDQUOT] = "Disk quota exceeded", [ECANCELED] = "Operation canceled",
};

static const char *const signals[] = {
    [SIGHUP] = "Hangup", [SIGINT] = "Interrupt", [SIGQUIT] = "Quit",
    [SIGILL] = "Illegal instruction", [SIGTRAP] = "Trace/breakpoint trap", [SIGABRT] = "Aborted",
    [SIGBUS] = "Bus error", [SIGFPE] = "Floating point exception", [SIGKILL] = "Killed",
    [SIGUSR1] = "User defined signal 1", [SIGSEGV] = "Segmentation fault",
    [SIGUSR2] = "User defined signal 2", [SIGPIPE] = "Broken pipe", [SIGALRM] = "Alarm clock",
    [SIGTERM] = "Terminated", [SIGSTKFLT] = "Stack fault", [SIGCHLD] = "Child exited",
    [SIGCONT] = "Continued", [SIGSTOP] = "Stopped (signal)", [SIGTSTP] = "Stopped",
    [SIGTTIN] = "Stopped (tty input)", [SIGTTOU] = "Stopped (tty output)",
    [SIGURG] = "Urgent I/O condition", [SIGXCPU] = "CPU time limit exceeded",
    [SIGXFSZ] = "File size limit exceeded", [SIGVTALRM] = "Virtual timer expired",
    [SIGPROF] = "Profiling timer expired", [SIGWINCH] = "Window changed", [SIGIO] = "I/O possible",
    [SIGPWR] = "Power failure", [SIGSYS] = "Bad system call",
};

static char *text_of(const char *const *texts, int count, int number, const char *kind) {
    static _Thread_local char unknown[32];
    if (number >= 0 && number < count && texts[number]) return (char *)texts[number];
    snprintf(unknown, sizeof unknown, "Unknown %s %d", kind, number);
    return unknown;
}

char *strerror(int number) { return text_of(errors, COUNT(errors), number, "error"); }
char *strerror_l(int number, locale_t locale) { return strerror(number); }
char *strsignal(int number) { return text_of(signals, COUNT(signals), number, "signal"); }
