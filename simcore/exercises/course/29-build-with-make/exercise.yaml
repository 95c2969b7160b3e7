title: Build with make
summary: Compile a program of several files, and rebuild only what a change affects.
level: beginner
minutes: 30
objectives:
  - Tell compiling from linking
  - Write rules that name what each file depends on
  - Use a variable and a clean target
panels: [files]
cluster: workshop
on_site: whole

vary:
  part: {one_of: [beam, plate, rod, wire]}
  cells: {between: [20, 60]}

commands:
  plans: |
    cd heat || exit
    plan() { make -n "$@" | grep -oE '\b(main|{{ part }}|report)\.c\b' | sort -u | xargs echo compiles; }
    built() { touch *.[ch] Makefile; touch main.o {{ part }}.o report.o; touch heat; }
    rm -f *.o heat; plan
    built; plan
    built; touch report.c; plan
    built; touch {{ part }}.h; plan
    built; touch report.c; make -n | grep -cE -- '-o +heat\b'
    rm *.o; make -n CFLAGS=-DCHOSEN | grep -c -- '-DCHOSEN.*\.c\b'
  cleaned: |
    cd heat && touch main.o {{ part }}.o report.o heat clean && make -s clean && rm clean && echo *

measures:
  whole: first(plans.lines) == 'compiles ' + join(sorted(['main.c', part + '.c', 'report.c']), ' ')

checks:
  - name: separate
    title: After a change to report.c, make compiles only that file and links again
    points: 2
    require:
      - {that: whole, otherwise: "From nothing, make does not compile the three files. Run it to see why."}
      - {that: "plans.lines[1] == 'compiles'", otherwise: make compiles although nothing has changed.}
      - {that: "plans.lines[2] == 'compiles report.c'", otherwise: "After a change to report.c, make {{ plans.lines[2] }}{{ '' if '.c' in plans.lines[2] else ' nothing' }}."}
      - {that: "plans.lines[4] == '1'", otherwise: "It does not link heat again. The rule for heat must come first, and depend on all three .o files."}
    hints:
      - A recipe's line must start with a Tab. With spaces, make says "missing separator".
  - name: header
    title: After a change to {{ part }}.h, it compiles just the files that include it
    require:
      - {that: "whole and plans.lines[2] == 'compiles report.c'", otherwise: This is judged once each file is compiled by itself.}
      - that: plans.lines[3] == 'compiles ' + join(sorted(['main.c', part + '.c']), ' ')
        otherwise: After that change, make {{ plans.lines[3] }}{{ '' if '.c' in plans.lines[3] else ' nothing' }}.
    hints:
      - "`grep include *.c` shows which file needs which header."
  - name: flags
    title: CFLAGS reaches every compilation, and make clean tidies up
    require:
      - {that: "whole and plans.lines[5] == '3'", otherwise: "Use $(CFLAGS) in each of the three recipes that compile."}
      - that: cleaned.status == 0 and '.o' not in cleaned.output and 'heat' not in words(cleaned.output)
        otherwise: make clean must remove heat and the .o files, even if there is a file called clean.
      - {that: "'main.c' in cleaned.output and 'report.h' in cleaned.output", otherwise: make clean removes your source too.}
    hints:
      - "The line `.PHONY: clean` tells make that clean is not a file."
  - name: ran
    title: A job ran the program that you built
    require:
      - that: any(run.program == 'heat' and run.job and run.finished for run in runs)
        otherwise: No job has run heat yet.
