# Each way to crash has its signal.
cat > crash.c <<'END'
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
struct node { int value; struct node *next; };
int recurse(int n) { volatile char room[100]; room[0] = n; return recurse(n + 1) + room[0]; }
int large(void) { volatile double values[2000000]; values[0] = 1; return values[0]; }
int main(int argc, char **argv, char **envp) {
    struct node *list = NULL;
    double *array = NULL;
    char *text = malloc(10);
    switch (atoi(argv[1])) {
    case 1: recurse(0); break;
    case 2: printf("%d", list->next->value); break;
    case 3: array[5] = 1; break;
    case 4: fclose(fopen("none", "r")); break;
    case 5: free(text); free(text); break;
    case 6: large(); break;
    case 7: printf("%zu", strlen(argv[2])); break;
    case 8: text[1L << 40] = 1; break;
    case 9: abort();
    case 10: printf("%d", 7 % (argc - 2)); break;
    }
    puts("survived");
}
END
gcc -w crash.c -o crash
for how in "" 0 1 2 3 4 5 6 7 8 9 10; do
    { ./crash $how > out 2>&1; } 2> /dev/null
    echo "$how: $? $(cat out)"
done
