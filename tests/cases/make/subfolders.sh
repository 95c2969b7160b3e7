for d in lib app; do mkdir $d; printf 'all:\n\t@echo build %s $(CFLAGS)\nclean:\n\t@echo clean %s\n' $d $d > $d/Makefile; done
cat > Makefile <<'END'
SUBDIRS = app lib
export CFLAGS := -O2
.PHONY: all clean $(SUBDIRS)
all: $(SUBDIRS)
$(SUBDIRS):
	$(MAKE) -C $@ $(MAKECMDGOALS)
app: lib
clean:
	for d in $(SUBDIRS); do $(MAKE) -C $$d clean || exit 1; done
END
for words in "" clean "-s CFLAGS=-g" "-j2" "-w lib" "-q"; do make $words 2>&1 | sed "s|$PWD||"; done
