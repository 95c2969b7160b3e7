mkdir t; for n in 1 2 3; do echo $n > t/$n.in; echo $((n * n == 4 ? 5 : n * n)) > t/$n.ok; done
cat > Makefile <<'END'
TESTS = $(patsubst t/%.in,test-%,$(wildcard t/*.in))
.PHONY: check $(TESTS)
check: $(TESTS)
	@echo "all $(words $^) passed"
$(TESTS): test-%: t/%.in t/%.ok
	@awk '{print $$1 * $$1}' $< | diff - $(word 2,$^) > /dev/null \
	&& echo "PASS $*" \
	|| { echo "FAIL $*"; exit 1; }
END
make; make -k; echo $?; make -i check; make test-3 test-4
