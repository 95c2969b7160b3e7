echo 'one.h' > a.src; echo 'two.h' > b.src; touch one.h two.h
cat > Makefile <<'END'
$(info reading $(MAKE_RESTARTS))
all: a.obj b.obj
%.obj: %.src
	touch $@
%.dep: %.src
	echo "$*.obj: $$(cat $<)" > $@
ifneq ($(MAKECMDGOALS),clean)
include a.dep b.dep
endif
-include absent.mk
clean: ; rm -f *.dep *.obj
list: ; @echo $(MAKEFILE_LIST)
END
make; sleep 0.05; touch two.h; make; make list; make clean; make -n; ls
