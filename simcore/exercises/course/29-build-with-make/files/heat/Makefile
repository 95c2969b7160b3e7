heat: main.c {{ part }}.c report.c
	gcc main.c {{ part }}.c report.c -o heat
