# Files' modes, patterns, limits, and the order of libraries.
cat > system.c <<'END'
#include <fcntl.h>
#include <glob.h>
#include <pwd.h>
#include <regex.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>
int main(void) {
    struct stat found;
    struct rlimit limit;
    regex_t pattern;
    regmatch_t parts[2];
    glob_t names;
    char byte = 200;
    close(open("private", O_CREAT | O_WRONLY, 0600)), stat("private", &found);
    printf("%o %d", found.st_mode & 0777, access("private", X_OK));
    chmod("private", 0700);
    printf(" %d %d\n", access("private", X_OK), getpwuid(found.st_uid) != NULL);
    regcomp(&pattern, "node([0-9]+)", REG_EXTENDED), regexec(&pattern, "on node42", 2, parts, 0);
    regfree(&pattern), glob("*.c", 0, NULL, &names), getrlimit(RLIMIT_STACK, &limit);
    printf("%d %s %d %d\n", (int)parts[1].rm_so, names.gl_pathv[0], setrlimit(RLIMIT_STACK, &limit), byte);
}
END
gcc system.c && ./a.out
echo 'static int own = 1; int zero; int bump(void) { return own++; }' > bump.c
echo 'int bump(void); int main(void) { return bump(); }' > main.c
gcc -c bump.c main.c; ar rcs libbump.a bump.o; nm libbump.a main.o | grep -o '. [a-z]*$'
gcc -L. -lbump main.o 2>&1 | grep -o 'undefined reference.*'
gcc -L. -Wl,--start-group -lbump main.o -Wl,--end-group; echo $?
