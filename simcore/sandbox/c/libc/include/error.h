/* glibc's way of reporting errors. */
#ifndef _ERROR_H
#define _ERROR_H
#ifdef __cplusplus
extern "C" {
#endif
extern unsigned error_message_count;
void error(int, int, const char *, ...) __attribute__((format(printf, 3, 4)));
void error_at_line(int, int, const char *, unsigned, const char *, ...)
    __attribute__((format(printf, 5, 6)));
#ifdef __cplusplus
}
#endif
#endif
