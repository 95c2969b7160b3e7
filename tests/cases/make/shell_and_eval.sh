touch a.c b.c; mkdir d; touch d/c.c
cat > Makefile <<'END'
$(info before $(shell echo 1 >> count; cat count) $(info inner) $(shell echo 2 >> count; cat count))
N := $(foreach f,$(wildcard *.c d/*.c none.c),$(eval SEEN += $f)$(shell echo $f | tr a-z A-Z))
X := $(shell exit 3)
$(info $(N) / $(SEEN) / $(.SHELLSTATUS))
Y := $(shell nosuchcommand here)
define PROGRAM
$(1): $$($(1)_OBJS)
	@echo link $$@ from $$^ $$(shell echo now)
ALL += $$($(1)_OBJS)
endef
one_OBJS = a.c
two_OBJS = b.c d/c.c
all: one two
	@echo $(ALL) $(file >list,$(ALL))$(file >>list,end) $(words $(file <list))
	$(eval Z := $(shell cat list | wc -l))
	@echo $(Z) $(notdir $(realpath d/../a.c nothing))
$(foreach p,one two,$(eval $(call PROGRAM,$p)))
END
make; cat count list
