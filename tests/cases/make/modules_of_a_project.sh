mkdir a b; echo 'SRC += $(here)one.c' > a/module.mk; printf 'SRC += $(here)two.c\nb/two.o: X = special\n' > b/module.mk; touch a/one.c b/two.c
cat > Makefile <<'END'
SRC :=
here = $(dir $(lastword $(MAKEFILE_LIST)))
include $(addsuffix /module.mk,a b)
uniq = $(if $1,$(firstword $1) $(call uniq,$(filter-out $(firstword $1),$1)))
assert = $(if $1,,$(error $2))
$(call assert,$(SRC),no sources)
all: $(SRC:.c=.o)
	@echo $(call uniq,b a b c a) $(MAKE_VERSION)
	@$(foreach f,$^,echo made $f;)
%.o: %.c ; @echo $@ $(X) $(<:.c=.h) $(@:%.o=%.d)
END
make; make SRC=
