/* The C++ library refers to message catalogues. The cluster has none. */
#include <errno.h>
#include <nl_types.h>

nl_catd catopen(const char *name, int flags) { return errno = ENOENT, (nl_catd)-1; }
char *catgets(nl_catd catalogue, int set, int message, const char *text) { return (char *)text; }
int catclose(nl_catd catalogue) { return 0; }
