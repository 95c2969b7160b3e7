cat > Makefile <<'END'
app: a b
	@echo changed: $?; touch $@
a: a.in ; cp $< $@
b: b.in ; cp $< $@
header: a.in
user: header ; touch $@
lazy: a.in ; @echo not touching
eager: lazy ; touch $@
END
touch a.in b.in; make; make; sleep 0.05; touch b.in; make -n; make -q; echo $?; make; make -B; make app app
touch header lazy; sleep 0.05; touch user eager; sleep 0.05; touch a.in; make user eager
rm a.in b.in; make -k; echo $?; make ./b
