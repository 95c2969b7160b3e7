# Slips that do no harm on Linux: formats that do not fit, and forgotten headers.
cat > formats.c <<'END'
#include <stdio.h>
#include <string.h>
int main(int argc, char **argv) {
    char text[40];
    long big = 5000000000 + argc;
    printf("%d %d %s\n", argc, strlen(argv[0]), "end");
    printf("%d %d %d\n", sizeof(long), big, argc + 1);
    snprintf(text, sizeof text, "%*d|%ld|%lu|%5.1f%%", 4, argc, argc + 2, argc + 3, 2.5);
    fprintf(stdout, "%s %f %d\n", text, argc, 1.5);
}
END
gcc formats.c -o formats && ./formats
cat > headers.c <<'END'
#include <stdio.h>
int main(void) {
    srand(time(0) > 0);
    srandom(3);
    printf("%d %d\n", random() % 100, atoi("7"));
}
END
gcc -w -O2 headers.c -o headers && ./headers
cat > late.c <<'END'
#include <stdio.h>
int main(void) { greet(3); }
void greet(int n) { printf("hello %d\n", n); }
END
gcc -MMD late.c -o late 2> /dev/null && ./late; cat late.d
