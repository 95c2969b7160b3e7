mkdir src inc obj; touch src/a.c src/b.c inc/a.h; sleep 0.05; touch obj/b.o
cat > Makefile <<'END'
VPATH = src:obj
vpath %.h inc
app: a.o b.o
	@echo link $^
%.o: %.c a.h
	@echo compile $< with $^ to $@; touch $@
END
make; make; make b.o; sleep 0.05; touch src/b.c; make
