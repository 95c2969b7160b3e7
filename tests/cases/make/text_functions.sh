cat > Makefile <<'END'
L = src/a.c b.tar.gz  /x/y.d/z src/a.c .hidden
c := ,
$(info $(subst a,A,$(L))|$(patsubst %.c,o/%.o,$(L))|$(L:.c=.o)|$(L:src/%=%)|$(strip  a   b ))
$(info $(dir $(L))|$(notdir $(L) q/)|$(suffix $(L))|$(basename $(L)))
$(info $(sort $(L) B)|$(word 2,$(L))|$(word 9,$(L))|$(wordlist 2,3,$(L))|$(words $(L))|$(firstword $(L))|$(lastword $(L)))
$(info $(filter %.c %.gz,$(L))|$(filter-out %.c,$(L))|$(findstring tar,$(L))|$(join a b c,1 2)|$(addprefix -I,a b)|$(addsuffix .x,a b))
$(info $(if ,a,b)|$(if x,a)|$(if  ,a)|$(or ,,c,d)|$(and a,b)|$(and a,,b)|$(subst $c,;,a,b,c))
$(info $(foreach x,1 2,$(foreach y,a b,$x$y))|$(foreach x,1 2 3,)|$(abspath /a/../b/./c//d))
reverse = $(if $1,$(call reverse,$(wordlist 2,99,$1)) $(firstword $1))
map = $(foreach a,$2,$(call $1,$a))
$(info $(call reverse,1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20)|$(call map,origin,L MAKE nothing))
$(info $(patsubst a,b,a ab a)|$(patsubst %,,a b)|$(subst ,x,ab)|$(patsubst \%%,<%>,%a b))
$(warning careful, now)
all: ; @:
END
make
