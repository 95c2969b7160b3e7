cat > Makefile <<'END'
ifeq (run,$(firstword $(MAKECMDGOALS)))
  ARGS := $(wordlist 2,$(words $(MAKECMDGOALS)),$(MAKECMDGOALS))
  $(eval $(ARGS):;@:)
endif
ifneq ($(findstring s,$(firstword -$(MAKEFLAGS))),)
  $(info silent)
endif
.PHONY: run
run: ; @echo running $(ARGS)
debug: MODE := debug
debug: run
	@echo $(MODE)
%:: ; @echo no idea how to make $@
END
make run a b; make -s debug; make whatever; make
