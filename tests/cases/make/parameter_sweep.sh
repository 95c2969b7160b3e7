cat > Makefile <<'END'
SIZES := $(shell seq 1 3)
KINDS := a b
define RUN =
out/$1-$2.txt: SIZE := $1
out/$1-$2.txt: | out/
	echo $$(SIZE) $2 $$$$((2 * $1)) > $$@
RESULTS += out/$1-$2.txt
endef
$(foreach s,$(SIZES),$(foreach k,$(KINDS),$(eval $(call RUN,$s,$k))))
.DEFAULT_GOAL =
table: $(RESULTS)
	cat $+ > $@
%/:
	mkdir -p $@
part-%:
	@echo $(word 1,$(subst -, ,$*)) and $(word 2,$(subst -, ,$*))
END
make; cat table; make part-x-y; rm out/2-a.txt; make -s; make
