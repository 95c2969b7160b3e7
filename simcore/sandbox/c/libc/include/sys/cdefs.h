/* What programs use of glibc's header. */
#ifndef __BEGIN_DECLS
#ifdef __cplusplus
#define __BEGIN_DECLS extern "C" {
#define __END_DECLS }
#else
#define __BEGIN_DECLS
#define __END_DECLS
#endif
#define __THROW
#define __P(parameters) parameters
#define __CONCAT(first, second) first##second
#define __STRING(text) #text
#endif
