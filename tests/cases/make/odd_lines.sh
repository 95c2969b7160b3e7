touch 'a b.txt' x.c
cat > Makefile <<'END'
# a comment \
that goes on
URL = http://example.org/a?b=c#top
space := $(subst ,, )
hash := \#
PATHS := $(subst $(space),:,a b c)
define NL


endef
export = odd
define two
a
b
endef
X := $(shell echo '#not a comment')
  all : a\ b.txt x.c x.c ; @echo "$<" "$^" "$+" $(URL) '$(hash)' $(PATHS) $(export) '$(X)' # to the shell
	@echo '$(subst $(NL),-,$(two))' $$HOME_NOT $(words $(two))
	@printf '%s\n' "a  b" 'c\d' e\ f
	@A=1 env | grep ^A=
	@exit 0
	-@exit 2
	@ echo spaced
END
make; make -i -f Makefile -f /dev/null; echo 'x: ; @echo from input' | make -f -
