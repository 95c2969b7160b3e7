touch a.c b.c x.md y.md
cat > Makefile <<'END'
.SUFFIXES: .md .html
OBJS = a.o b.o
all: x.html $(OBJS) y.pdf odd plain.o
.md.html:
	@echo $< to $@ stem $*
$(OBJS): %.o: %.c x.md
	@echo static $@ $^ $*
y.pdf odd: %.pdf: %.md
	@echo pdf $@ $<
plain.o:
	@echo stem $*
END
make
