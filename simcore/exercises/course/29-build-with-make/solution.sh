cd heat; printf 'CFLAGS = -O2\nheat: main.o {{ part }}.o report.o\n\tgcc $^ -o heat\n' > Makefile
printf '%%.o: %%.c\n\tgcc $(CFLAGS) -c $<\nmain.o {{ part }}.o: {{ part }}.h\nmain.o report.o: report.h\n' >> Makefile
printf '.PHONY: clean\nclean:\n\trm -f heat *.o\n' >> Makefile
module load {{ site.compiler }}; make; srun ./heat
