touch a.c b.cpp c.cc main.c util.c; echo 'echo hi' > tool.sh
make -n a a.o b b.o c.o; make tool; ./tool; make tool; make a.c
make -n CFLAGS=-O2 LDLIBS=-lm CC=mpicc a
printf 'main: main.o util.o\nutil.o: a.c\n' > Makefile; make -n; make -rn
printf 'main: util.o\n' > Makefile; make -n
make a.o CC=false
printf '.SUFFIXES:\n' > Makefile; make a.o
printf '%%.o: %%.c\n' > Makefile; make a.o
printf 'MAKEFLAGS += --no-builtin-rules\n' > Makefile; make a.o
