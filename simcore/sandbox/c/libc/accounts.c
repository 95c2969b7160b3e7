/* The accounts of the lab's /etc/passwd. */
#include <errno.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int find(const char *name, uid_t uid, struct passwd *account, char *line, size_t room,
                struct passwd **found) {
    FILE *file = fopen("/etc/passwd", "r");
    for (*found = NULL; file && !*found && fgets(line, room, file);) {
        char *fields[7], *rest = line;
        for (int n = 0; n < 7; n++) fields[n] = strsep(&rest, ":\n") ?: "";
        *account = (struct passwd){fields[0], fields[1], atoi(fields[2]), atoi(fields[3]),
                                   fields[4], fields[5], fields[6]};
        if (name ? !strcmp(name, account->pw_name) : uid == account->pw_uid) *found = account;
    }
    return file ? fclose(file) : errno;
}

int getpwnam_r(const char *name, struct passwd *account, char *line, size_t room, struct passwd **found) {
    return find(name, 0, account, line, room, found);
}

int getpwuid_r(uid_t uid, struct passwd *account, char *line, size_t room, struct passwd **found) {
    return find(NULL, uid, account, line, room, found);
}

static struct passwd account, *found;
static char line[1024];

struct passwd *getpwnam(const char *name) { return getpwnam_r(name, &account, line, sizeof line, &found), found; }
struct passwd *getpwuid(uid_t uid) { return getpwuid_r(uid, &account, line, sizeof line, &found), found; }
