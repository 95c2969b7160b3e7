try() { printf "$1" > Makefile; shift; make "$@"; echo "status $?"; }
touch main.c
try 'app: main.o\n  gcc -o app main.o\n' -n
try 'CC = gcc\n\tCFLAGS = -O2\napp:\n\t@echo $(CFLAGS) $CC\n'
try 'app main.c\n\techo\n'
try 'all:\n\tcd nowhere\n\techo no\n' 2>&1 | tail -n 2
try 'all:\n\tX=1\n\t@echo [$$X] [$X]\n'
try 'all:\n\t@echo a\n\n\n\t@echo b \\\n\tc\n\t@false\n'
try 'all:\n\tifeq (a,a)\n' -n
try 'all: app\napp: main.cpp\n\tg++ main.cpp\n'
try '%%.o: %%.c\n\techo $@\n'
try 'all:\n\t@echo $(wildcard *.c) $(patsubst %%.c,%%.o,*.c) $(shell)\n'
try 'all:\n\t$(warning late)\n\t$(error stop here)\n'
try 'all:\n' -j0 2>&1 | head -n 1
try 'all:\n' --bogus 2>&1 | head -n 1
try '.PHONY: all\n'
try 'a b: ; @echo $@\n' b a b
try 'FLAGS = -a\nFLAGS = $(FLAGS) -b\nall:\n\t@echo $(FLAGS)\n'
