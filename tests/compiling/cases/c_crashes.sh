# Each way to crash has its signal.
cat > crash.c <<'END'
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
struct node { int value; struct node *next; };
int recurse(int n) { volatile char room[100]; room[0] = n; return recurse(n + 1) + room[0]; }
int large(void) { volatile double values[2000000]; values[0] = 1; return values[0]; }
void leave(int signal) { printf("caught %d", signal); exit(3); }
int main(int argc, char **argv, char **envp) {
    struct node *list = NULL;
    double *volatile array = NULL, sum = 0;
    char *volatile literal = "two words";
    int vector[] = {argc, 0xafc, 0xbfc, 0xafc, 0xbfc};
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
    case 11: printf("%g", array[argc + 3]); break;
    case 12: for (int i = 1; i < 1000 * argc; i++) sum += array[i]; printf("%g", sum); break;
    case 13: memset(array + 1, 0, argc * 100); break;
    case 14: memcpy(text, array + 1, argc * 4); puts(text); break;
    case 15: literal[1] = 'x'; break;
    case 16: strtok(literal, " "); break;
    case 17: memcpy(literal, argv[1], argc); break;
    case 18: memset(&sum, 1, argc * 50000L); printf("%g", sum); break;
    case 19: signal(SIGSEGV, leave); array[5] = 1; break;
    case 20: memcpy(array, text, argc - 2); printf("%x ", vector[argc]); break;
    }
    puts("survived");
}
END
gcc -w crash.c -o crash
for how in "" 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20; do
    { ./crash $how > out 2>&1; } 2> /dev/null
    echo "$how: $? $(cat out)"
done
gcc -w -O2 crash.c -o crash
for how in 3 11 12 13 14 15 16 17 20; do
    { ./crash $how > out 2>&1; } 2> /dev/null
    echo "-O2 $how: $? $(cat out)"
done
