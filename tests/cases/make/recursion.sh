mkdir -p lib/deep
cat > Makefile <<'END'
export A = exported
B = kept
unexport C
all:
	$(MAKE) -C lib X=1
	@cd lib && $(MAKE) -s fail
END
cat > lib/Makefile <<'END'
show:
	@echo $(MAKELEVEL) $(A) [$(B)] [$(C)] $(X) $(Y) $(origin Y) $(notdir $(CURDIR))
	+@echo always
fail: ; exit 7
END
C=env make Y='two words' 2>&1 | sed "s|$PWD||"
make -n 2>&1 | sed "s|$PWD||"
make -k --no-print-directory; echo $?
make -C lib -C deep 2>&1 | sed "s|$PWD||"
printf 'all: ; @echo "[$(MAKEFLAGS)]"\n' > Makefile; make; make -ks; make -i A=1; make --no-print-directory
