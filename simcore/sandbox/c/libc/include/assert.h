#include_next <assert.h>

/* glibc names a C++ function with its types. */
#if !defined NDEBUG && defined __cplusplus
#undef assert
#define assert(...) \
    ((__VA_ARGS__) ? void() : __assert_fail(#__VA_ARGS__, __FILE__, __LINE__, __PRETTY_FUNCTION__))
#endif
