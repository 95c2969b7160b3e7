cat > Makefile <<'END'
STAGES = fetch clean model
.PHONY: all again
all: .done/model
.done:
	mkdir $@
.done/%: | .done
	@echo stage $* after $(or $(notdir $^),nothing)
	@touch $@
.done/clean: .done/fetch
.done/model: .done/clean params
again:
	rm -f .done/clean
	$(MAKE) --no-print-directory all
params: FORCE
	@echo '$(P)' | cmp -s - $@ || echo '$(P)' > $@
FORCE:
END
make P=1; sleep 0.05; make P=1; sleep 0.05; make P=2; sleep 0.05; make again P=2; make -n P=2
