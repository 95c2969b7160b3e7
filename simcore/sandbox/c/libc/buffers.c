/* When a stream's buffer is written, as glibc does it. The order of a job's output shows this. */
#include <string.h>
#include <sys/uio.h>

#include "stdio_impl.h"

#undef stdout

static unsigned char buffer[UNGET + 4096];
hidden FILE __stdout_FILE = {
    .buf = buffer + UNGET, .buf_size = sizeof buffer - UNGET, .fd = 1, .flags = F_PERM | F_NORD,
    .lbf = EOF, .write = __stdio_write, .seek = __stdio_seek, .close = __stdio_close,
};
FILE *const stdout = &__stdout_FILE;
FILE *volatile __stdout_used = &__stdout_FILE;

static int write_all(int fd, struct iovec *pieces) {
    while (pieces[0].iov_len + pieces[1].iov_len) {
        long done = syscall(SYS_writev, fd, pieces, 2);
        if (done < 0) return 0;
        for (int i = 0; i < 2; i++) {
            size_t taken = done < pieces[i].iov_len ? done : pieces[i].iov_len;
            pieces[i] = (struct iovec){(char *)pieces[i].iov_base + taken, pieces[i].iov_len - taken};
            done -= taken;
        }
    }
    return 1;
}

/* Writes the buffer and then `more`. A stream that is buffered by blocks writes only whole ones. */
size_t __stdio_write(FILE *f, const unsigned char *more, size_t size) {
    size_t held = f->wpos - f->wbase, kept = 0;
    if (f->lbf < 0 && f->buf_size && held + size > f->buf_size)
        kept = (held + size) % f->buf_size;
    struct iovec pieces[] = {{f->wbase, held}, {(void *)more, size - kept}};
    if (!write_all(f->fd, pieces)) {
        f->wpos = f->wbase = f->wend = NULL;
        f->flags |= F_ERR;
        return 0;
    }
    if (kept) memcpy(f->buf, more + size - kept, kept);
    f->wbase = f->buf;
    f->wpos = f->buf + kept;
    f->wend = f->buf + f->buf_size;
    return size;
}

size_t __stdio_read(FILE *f, unsigned char *out, size_t size) {
    /* So that a prompt without a newline is seen. */
    if (f->fd == 0 && stdout->lbf >= 0) fflush(stdout);
    int is_direct = size >= f->buf_size;
    long done = syscall(SYS_read, f->fd, is_direct ? out : f->buf, is_direct ? size : f->buf_size);
    if (done <= 0) {
        f->flags |= done ? F_ERR : F_EOF;
        return 0;
    }
    if (is_direct) return done;
    if (size > done) size = done;
    memcpy(out, f->buf, size);
    f->rpos = f->buf + size;
    f->rend = f->buf + done;
    return size;
}
