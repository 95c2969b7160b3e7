# must miss: header
printf 'heat: main.o {{ part }}.o report.o\n\tgcc $^ -o heat\nmain.o {{ part }}.o report.o: *.h\n' > heat/Makefile
