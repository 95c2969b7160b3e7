cat > Makefile <<'END'
SHELL := bash
.SHELLFLAGS := -eu -o pipefail -c
MAKEFLAGS += --warn-undefined-variables --no-print-directory
.DEFAULT_GOAL := help
V ?= 0
Q := $(if $(filter 1,$V),,@)
UNAME := $(shell uname -s)
ifeq ($(UNAME), Linux)
	LIBS += -lrt
endif
guard-%:
	@if [ -z '${${*}}' ]; then echo "$* is not set"; exit 1; fi
print-%: ; @echo '$*=$($*)'
run: guard-N ## Run it
	$(Q)echo running $(N) $(LIBS)
	$(Q)false | true
help: ## Show this
	@grep -E '^[a-z]+:.*?## ' $(MAKEFILE_LIST) | awk 'BEGIN {FS = ":.*?## "}; {printf "%-8s %s\n", $$1, $$2}'
END
make; make run; make run N=3 V=1; make print-LIBS print-CC
