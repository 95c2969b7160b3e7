cat > Makefile <<'END'
A = $(B) a
B := b
C ::= $(A) c
B += more $(LATE)
A += $(LATE)
LATE = late
D ?= d
D ?= no
E != echo one; echo two
EMPTY :=
SPACE := $(EMPTY) $(EMPTY)
T = trailing   # comment
H = a\#b
$(D)_name = computed
override O = file
override O += plus
U = gone
undefine U
LONG = one \
       two\
   three
all:
	@echo '$(A)|$(B)|$(C)|$(D)|$(E)|[$(SPACE)]|[$T]|$H|${d_name}|$(O)|$(LONG)|$$'
	@echo $(flavor A) $(flavor B) $(flavor U) $(origin O) $(origin CC) $(origin PATH) $(origin @) $(origin D) $(origin U)
	@echo '$(value A)'
END
make; make O=line D=d B=given; D=env make; B=env make -e
