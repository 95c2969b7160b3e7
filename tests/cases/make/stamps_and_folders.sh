mkdir data; touch data/a.csv data/b.csv
cat > Makefile <<'END'
report: .stamp data/*.csv
	@echo $? ; touch $@
.stamp:
	touch $@
install: report
	@echo installing to $(DESTDIR)$(PREFIX)
PREFIX ?= /usr/local
test clean:
	@echo $@
lib: CFLAGS += -fPIC
lib: ; @echo [$(CFLAGS)]
END
make; sleep 0.05; touch data/b.csv; make install PREFIX=/opt; mkdir test; make test clean; make lib; CFLAGS=-g make lib; make lib 'CFLAGS+=-O1'; make lib CFLAGS:=-x
touch -d 2001-01-01 report; make
