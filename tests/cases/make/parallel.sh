cat > Makefile <<'END'
all: slow quick last
	@echo all
slow: ; @sleep 0.8; echo slow
quick: ; @sleep 0.2; echo quick
last: quick ; @echo last
bad: ; @sleep 0.2; exit 1
mixed: slow bad last
END
make -j2; make -j; make -j 2 mixed; echo $?; make -k -j2 mixed; echo '.NOTPARALLEL:' >> Makefile; make -j4
