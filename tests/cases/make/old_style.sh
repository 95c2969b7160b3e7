touch a.c b.c defs.h
cat > makefile <<'END'
CC=echo
OBJS=a.o \
     b.o

prog : ${OBJS}
	${CC} -o $@ ${OBJS} ; touch $@

.c.o :
	${CC} -c $*.c ; touch $*.o

$(OBJS) : defs.h

clean::
	-rm prog $(OBJS) core
clean::
	@echo cleaned
# DO NOT DELETE THIS LINE
END
echo 'all: ; @echo wrong file' > Makefile
make; make; make clean; make -s clean; make -f Makefile
