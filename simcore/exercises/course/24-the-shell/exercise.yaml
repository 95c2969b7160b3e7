title: The shell
summary: Find your way among files, join commands with pipes, and write your first script.
level: beginner
minutes: 30
objectives:
  - Move between folders, and list, read and move files
  - Answer a question about data with a pipeline
  - Write a script that takes arguments
panels: [files]
cluster: workshop
on_site: whole

vary:
  stations: {one_of: [bay, cliff, dune, fjord, glen, heath, marsh, ridge], pick: 4}
  days: {between: [5, 9]}
  step: {between: [7, 19]}
  gaps: {between: [11, 38]}
  word: {one_of: [frost, gale, hail, sleet]}

questions:
  gaps: {prompt: "How many lines of all the .csv files say missing?"}
  worst: {prompt: "Which station has the most missing readings?", type: text, tries: 2}

commands:
  sorted_out: |
    echo $(find survey -maxdepth 1 -name '*.csv' | wc -l) $(ls survey/data/day*.csv | wc -l)
    cat survey/data/day*.csv | wc -l
    find survey -name '*.tmp' | wc -l
  counted: |
    mkdir unseen; cd unseen
    { yes a,{{ word }} | head -n {{ step }}; echo b,sun; echo c,sun; } > one.csv
    yes d,{{ word }} | head -n 3 > two.csv
    script="timeout 60 $HOME/count.sh"
    $script {{ word }} one.csv; $script sun one.csv; $script {{ word }} one.csv two.csv

measures:
  counts: "[last(words(line)) for line in counted.lines]"

checks:
  - name: tidy
    title: The readings are in survey/data, and the .tmp files are gone
    require:
      - that: first(sorted_out.lines) == '0 ' + text(days)
        otherwise: Move all {{ days }} .csv files from survey into survey/data.
      - that: sorted_out.lines[1] == text(40 * days)
        otherwise: Some readings have been changed or lost. Reset brings them back.
      - {that: "sorted_out.lines[2] == '0'", otherwise: There is still a .tmp file somewhere under survey.}
    hints:
      - "`find ~/survey -name '*.tmp'` also looks inside folders, which `*.tmp` alone does not."
  - name: gaps
    title: The number of missing readings
    require:
      - {that: answers.gaps != none, otherwise: Answer the question about missing readings.}
      - {that: answers.gaps == gaps, otherwise: "You answered {{ answers.gaps }}. Did you read every day's file?"}
    hints:
      - Start with `cat` of all the files, keep the lines with `grep`, and count them with `wc -l`.
  - name: worst
    title: The station with the most gaps
    require:
      - {that: answers.worst != none, otherwise: Answer the question about the station.}
      - that: answers.worst == stations[0]
        otherwise: You answered {{ answers.worst }}. Count only the lines that say missing.
    hints:
      - Put `grep missing` into the lesson's pipeline, before `cut`.
  - name: script
    title: count.sh counts any word in any files
    points: 2
    require:
      - that: counted.lines
        otherwise: ./count.sh prints nothing yet. Is it in your home folder, and have you run chmod +x on it?
      - that: counts[0] == text(step) and counts[1] == '2'
        otherwise: Given another word and another file, it does not print the right number.
      - that: count(counts) == 3 and counts[2] == text(step + 3)
        otherwise: It is right for one file. For two files it must print one number, their total.
    partial:
      - {when: "count(counts) >= 2 and counts[0] == text(step) and counts[1] == '2'", points: 1}
    hints:
      - After `shift`, `"$@"` stands for all the files. Give it to `cat`.
