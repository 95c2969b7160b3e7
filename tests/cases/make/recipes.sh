cat > Makefile <<'END'
define CANNED
@echo one
echo two
-false
endef
Q = @
all:
	$(CANNED)
	@$(CANNED)
	$(Q)echo quiet
	for i in 1 2; do \
	  echo $$i; \
	done
	cd /; pwd
	# a shell comment
	@echo 'a \
	b'
	@echo $(if x,a \
	   b)
	$(NOTHING)
	  echo   indented
empty: ;
none:
FORCE:
forced: FORCE ; @touch $@; echo forced
END
make; make -n; make -s; make empty none; make forced; make forced; make -q empty; echo $?; make -q all; echo $?
