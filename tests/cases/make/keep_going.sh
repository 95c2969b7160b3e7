cat > Makefile <<'END'
all: a b c
a: a1 a2
	@echo a
a1:
	@exit 1
a2:
	@echo a2
b: missing
	@echo b
c: a2
	@echo c
END
make -k; echo $?; make -k a b c; make -i; make -kn; make -k nothing c; make a1 c
