try() { cat > Makefile; make "$@"; echo "status $?"; }
try <<'END'
.DELETE_ON_ERROR:
out: ; echo half > $@; false
END
ls
try <<'END'
.ONESHELL:
SHELL = /bin/bash
.SHELLFLAGS = -ec
all:
	@x=1
	if [[ $$x ]]; then
	  echo $$x
	fi
	false
	echo never
END
try <<'END'
.SILENT:
.IGNORE:
.DEFAULT_GOAL := b
a: ; echo a
b: missing ; false
	echo b
.DEFAULT: ; echo default for $@
END
try <<'END'
.RECIPEPREFIX = >
.EXPORT_ALL_VARIABLES:
V = seen
all:
> @echo $$V
END
touch x.c y.c
try <<'END'
.SECONDEXPANSION:
one_SRC = x.c
two_SRC = y.c
all: one two x.z
one two: $$($$@_SRC) ; @echo $@ $^
%.z: $$(addsuffix .c,$$*) ; @echo $@ $^
END
