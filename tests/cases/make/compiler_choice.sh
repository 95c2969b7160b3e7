cat > make.inc <<'END'
COMPILER ?= gnu
CC_gnu = gcc
CC_intel = icc
FLAGS_gnu = -O3 -march=native
FLAGS_intel = -xHost
OMP_gnu = -fopenmp
END
cat > Makefile <<'END'
include make.inc
ifeq ($(origin CC),default)
CC := $(CC_$(COMPILER))
endif
ifeq ($(filter $(COMPILER),gnu intel),)
$(error Unknown compiler "$(COMPILER)")
endif
ifdef USE_OMP
override CFLAGS += $(OMP_$(COMPILER))
endif
CFLAGS += $(FLAGS_$(COMPILER))
PROGS = pi heat
all: ${PROGS}
heat: LDLIBS += -lm
heat: heat.o io.o
heat.o io.o: heat.h
END
touch pi.c heat.c io.c heat.h; make -n; make -n USE_OMP=1 COMPILER=intel; CC=clang make -n pi CFLAGS=-g USE_OMP=y; make COMPILER=cray
