touch in p.y; cat > Makefile <<'END'
.PHONY: all
all: log a b p.h p.c
log:: in
	@echo first; touch log
log::
	@echo second
a b &: in
	touch a b
%.h %.c: %.y
	touch $*.h $*.c
END
make; make; rm b; make -j2 a b
