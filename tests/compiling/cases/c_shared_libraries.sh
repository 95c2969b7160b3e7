# A shared library is looked for when the program starts, and a new build of it takes effect.
mkdir lib other
printf '#include <math.h>\ndouble side(double area) { return FACTOR * sqrt(area); }\n' > side.c
printf '#include <stdio.h>\ndouble side(double);\nint main(void) { printf("%%g\\n", side(9)); }\n' > main.c
gcc -DFACTOR=1 -fPIC -shared -Wl,-soname,libside.so.1 side.c -o lib/libside.so.1 -lm
ln -s libside.so.1 lib/libside.so
gcc main.c -Llib -lside -o main
./main; echo $?
LD_LIBRARY_PATH=lib ./main
gcc -DFACTOR=2 -fPIC -c side.c && gcc -shared side.o -lm -o other/libside.so.1
LD_LIBRARY_PATH=other:lib ./main
gcc main.c -Llib -lside -Wl,-rpath,'$ORIGIN/lib' -o main && (cd other; ../main)
ldd main | grep -c "libside.so.1 => .*/lib/libside.so.1"
rm lib/*.1; ldd main | grep side
