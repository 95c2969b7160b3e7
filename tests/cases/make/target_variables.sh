cat > Makefile <<'END'
F = -O2
all: debug release
debug: F += -g
debug: export MODE = dbg
debug: private SECRET = s
debug: a.x
	@echo $@ $(F) $(SECRET) $$MODE
release: F := $(F) -DNDEBUG
release: b.x
	@echo $@ $(F) [$$MODE]
%.x: G = pattern
b.%: G = other
a.x: F += -own
%.x:
	@echo $@ $(F) $(G) [$(SECRET)] [$$MODE]
forced: override F = mine
forced: N ?= default
forced: ; @echo $(F) $(N)
END
make; make F=line; make forced F=line; make forced N=2
