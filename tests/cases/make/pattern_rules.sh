mkdir src; touch src/a.in src/b.in lib.h special.in
cat > Makefile <<'END'
all: out/a.res out/b.res src/a.txt special.txt src/pre-b.log
out/%.res: src/%.in lib.h | out
	@echo "$@ [$<] [$^] [$*] [$|] $(@D) $(@F) $(<D) $(<F) $(^F)"; touch $@
%.txt: %.in
	@echo general $@ $* $(*F)
spec%.txt: spec%.in
	@echo shorter stem $*
pre-%.log: %.in
	@echo $@ $< $*
out:
	mkdir $@
out/a.res: special.in lib.h
END
make; make out/a.res; sleep 0.05; touch lib.h; make out/b.res; make out/c.res
