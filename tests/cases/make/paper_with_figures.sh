mkdir data; echo 1 > data/x.csv; echo 2 > data/y.csv; echo text > paper.md
cat > Makefile <<'END'
.DELETE_ON_ERROR:
.SECONDARY:
DATA := $(sort $(wildcard data/*.csv))
FIGS := $(DATA:data/%.csv=figs/%.svg)
paper.html: paper.md $(FIGS)
	cat $(filter %.md,$^) $(filter-out $<,$^) > $@
figs/%.svg: tmp/%.sum
	@mkdir -p $(@D)
	sed 's/^/<svg>/' $< >$@
tmp/%.sum: data/%.csv
	@mkdir -p $(@D) && awk '{s += $$1} END {print s}' $< > $@
watch: ; @echo $(words $(FIGS)) figures: $(basename $(notdir $(FIGS)))
END
make; rm -r tmp; make; sleep 0.05; echo 5 >> data/y.csv; make; cat paper.html; make watch
