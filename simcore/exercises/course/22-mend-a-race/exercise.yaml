title: Mend a data race
summary: Share a loop among OpenMP threads, and keep both the right answer and the speed.
level: intermediate
minutes: 35
objectives:
  - Share a loop among OpenMP threads
  - Find the variables on which threads race
  - End a race with private and reduction, and keep the speed-up
panels: [files, runs]
cluster: campus
on_site:
  takes: names
  min_nodes: 1
time_scale: 1000

vary:
  bins: {one_of: [8, 10, 12, 16]}
  secret: {between: [1000, 999999]}

trials:
  tried:
    sources: [walk.c]
    build: module load {{ site.compiler }} && gcc -O2 -fopenmp walk.c -o walk
    program: walk
    try: {walkers: "[101, 12000]", threads: "[2, 8]"}
    run: OMP_NUM_THREADS={{ threads }} srun -c {{ threads }} ./walk {{ walkers }} {{ secret }}
    label: On {{ threads }} threads
    reference:
      build: module load {{ site.compiler }} && gcc -O2 walk.c -o walk
      run: srun ./walk {{ walkers }} {{ secret }}

measures:
  speedup: last(tried.cases).speedup if tried.right else none
  gain: speedup / tried.cases[2].speedup if tried.right else none

checks:
  - name: sound
    title: walk.c gives the right counts on several threads, without a data race
    points: 2
    require:
      - {that: tried.built, otherwise: "{{ tried.problem }}"}
      - {that: not tried.race, otherwise: "Two threads race, at {{ tried.race }}."}
      - {that: tried.right, otherwise: "{{ tried.problem }}"}
      - {that: tried.race_free and gain >= 1.2, otherwise: "The counts are right, but the threads do not share the work yet."}
    hints:
      - A variable that is declared outside the loop is shared by all threads. Which of those does the loop write?
      - "`reduction(+ : total)` gives each thread its own `total`, and adds them up at the end."
  - name: fast
    title: It is at least 6 times as fast on 8 threads
    points: 2
    require:
      - {that: tried.right and tried.race_free, otherwise: This is judged once the counts are right and nothing races.}
      - {that: speedup >= 6, otherwise: "On 8 threads its speed-up is {{ speedup:.1f }}."}
      - {that: gain >= 3, otherwise: "It is fast, but 8 threads do too little better than 2. The speed must come from sharing the work."}
    partial:
      - {when: tried.race_free and speedup >= 3 and gain >= 1.5, points: 1}
    passed: On 8 threads its speed-up is {{ speedup:.1f }}.
    hints:
      - Threads go through a `critical` section one at a time, so keep the walk itself outside it.
      - "An array can be reduced too: `reduction(+ : counts[:BINS])`."
