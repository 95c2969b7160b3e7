# must miss: header
printf 'heat: main.o {{ part }}.o report.o\n\tgcc $^ -o heat\n' > heat/Makefile
