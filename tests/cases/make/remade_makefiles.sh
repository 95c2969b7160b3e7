echo 'V = 1' > config.in
cat > Makefile <<'END'
include config.mk
all: ; @echo V=$(V)
config.mk: config.in ; cp $< $@
END
make; sleep 0.05; echo 'V = 2' > config.in; make -n; make -B; rm config.in config.mk; make; echo $?
printf -- '-include x.mk\nall: ; @echo on\nx.mk: ; false\n' > Makefile; make
printf 'include x.mk\nall: ; @echo on\nx.mk: ; false\n' > Makefile; make; echo $?
printf 'include x.mk\nall: ; @echo on\nx.mk: ; @echo lazy\n' > Makefile; make; echo $?
mkdir mk; echo 'W = found' > mk/w.mk; printf 'include w.mk\nall: ; @echo $(W) $(MAKEFILE_LIST)\n' > Makefile; make -I mk
