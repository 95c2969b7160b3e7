cat > Makefile <<'END'
MODE ?= debug
EMPTY =
ifeq ($(MODE),debug)
  F = -g
else ifeq "$(MODE)" 'fast'
  F = -O3
  ifdef EMPTY
    F += never
  else
    F += nested
  endif
else ifneq (,$(findstring pro,$(MODE)))
  F = -pg
else
  $(error unknown mode $(MODE))
endif # done
ifndef F
define SKIPPED
endif
endef
endif
all:
ifeq ($(strip $(F)), -g)
	@echo debugging
else
	@echo $(F)
endif

# a comment between recipe lines
	@echo end
	@exit 4
END
make; make MODE=fast; make MODE=profile; make MODE=x; echo $?
