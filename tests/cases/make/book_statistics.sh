mkdir books; for b in isles abyss last; do echo "the $b of the sea" > books/$b.txt; done
printf '#!/bin/bash\ntr " " "\\n" < $1 | sort | uniq -c > $2\n' > count.sh; chmod +x count.sh
printf 'COUNT_SRC=count.sh\nCOUNT_EXE=./$(COUNT_SRC)\n' > config.mk
cat > Makefile <<'END'
include config.mk

TXT_FILES=$(wildcard books/*.txt)
DAT_FILES=$(patsubst books/%.txt, %.dat, $(TXT_FILES))

## results.txt : Summarise.
results.txt : $(DAT_FILES)
	wc -l $^ > $@

## dats        : Count words.
.PHONY : dats
dats : $(DAT_FILES)

%.dat : books/%.txt $(COUNT_SRC)
	$(COUNT_EXE) $< $@

## clean       : Remove what was made.
.PHONY : clean
clean :
	rm -f $(DAT_FILES)
	rm -f results.txt

.PHONY : help variables
help : Makefile
	@sed -n 's/^##//p' $<
variables:
	@echo TXT_FILES: $(TXT_FILES)
	@echo "DAT_FILES: [$(DAT_FILES)]"
END
make help variables; make; make dats; sleep 0.05; touch books/last.txt; make -n; make results.txt clean
