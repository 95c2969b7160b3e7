cat > Makefile <<'END'
export OMP_NUM_THREADS ?= 4
export PATH := $(CURDIR)/bin:$(PATH)
NAME = it's
LIST = 1 2 3
DATE = $(shell echo x >> calls; wc -l < calls)
run:
	@tool $(ARGS)
	@echo "$(NAME) $$OMP_NUM_THREADS $${UNSET:-none} `echo sub` $(DATE) $(DATE)"
	@for n in $(LIST); do printf "%s," $$n; done; echo
	@if test -f nothing; then echo yes; else echo no; fi
	@echo $(USER_SET) > out; cat out
END
mkdir bin; printf '#!/bin/sh\necho tool $# "$@"\n' > bin/tool; chmod +x bin/tool
make; OMP_NUM_THREADS=8 USER_SET=me make ARGS="a 'b c'"; make OMP_NUM_THREADS=2 run
