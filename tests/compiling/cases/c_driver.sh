# What the driver itself says, and the rules that it writes for make.
echo 'int f(void) { return 1; }' > f.c
echo '#define N 2' > h.h
printf '#include <math.h>\n#include "h.h"\nint main(int c, char **v) { return sqrt(c) + N; }\n' > m.c
try() { echo "\$ $*"; "$@"; echo "status $?"; }
try gcc
try gcc none.c
try gcc none.o
try gcc -foo m.c
try gcc m.c -o
try gcc m.c -o m.c
try gcc -c f.c m.c -o x.o
try gcc -MM m.c
try gcc -MMD -MP -c m.c; cat m.d
try gcc m.o -lnone
try gcc m.o -lm -o no/x
gcc m.o 2>&1 | grep -o 'undefined.*'
gcc -O3 -march=native -funroll-loops -ffast-math -g3 -pedantic -Wall -Wextra -std=c99 -fPIC -c f.c
gcc f.o 2>&1 | grep -o 'undefined.*'
gcc f.o f.o m.o -lm 2>&1 | grep -o "multiple definition of .f'"
gcc -E -P -DX=5 - <<< 'int a = X;'
echo '#include <no.h>' > n.c; gcc n.c 2>&1 | grep -v '|'
echo 'int main() { return g(2); } int g(int x) { return 2 * x; }' | gcc -x c - 2> /dev/null
try ./a.out
try ar rv lib.a f.o m.o
try ar rv lib.a f.o
try ar d lib.a f.o
try ranlib lib.a
try ar t lib.a
try ar rcs lib.a none.o
gcc -L. lib.a -lm && try ./a.out
