title: Loops with OpenMP
summary: Share two loops among threads, and see why both of them matter.
level: beginner
minutes: 30
objectives:
  - Build and run an OpenMP program on several cores
  - Tell whether the rounds of a loop depend on each other, and remove a dependence
  - Combine the threads' results with a reduction
panels: [files, runs]
cluster: campus
on_site:
  takes: names
  min_nodes: 1
time_scale: 1000

vary:
  waves: {one_of: [60, 64, 68, 72]}
  secret: {between: [9001, 9999], step: 2}

trials:
  tried:
    sources: [coast.c]
    build: module load {{ site.compiler }} && gcc -O2 -fopenmp coast.c -o coast -lm
    program: coast
    try: {threads: "[2, 8]"}
    run: OMP_NUM_THREADS={{ threads }} srun -c {{ threads }} ./coast {{ secret }}
    label: On {{ threads }} threads
    reference:
      build: module load {{ site.compiler }} && gcc -O2 coast.c -o coast -lm
      run: srun ./coast {{ secret }}

measures:
  speedup: last(tried.cases).speedup if tried.right else none
  gain: speedup / first(tried.cases).speedup

checks:
  - name: shared
    title: Threads share a loop of coast.c, and the answer is the same
    points: 2
    require:
      - {that: not tried.race, otherwise: "Two threads use one variable at the same time, at {{ tried.race }}."}
      - {that: tried.right, otherwise: "{{ tried.problem }}"}
      - {that: tried.race_free and gain >= 1.1, otherwise: "The answer is right, but 8 threads are no faster than 2."}
    hints:
      - Each round of the first loop takes `x` from the round before. Work it out from `i` instead.
  - name: fast
    title: It is at least 6 times as fast on 8 threads
    points: 2
    require:
      - {that: tried.right and tried.race_free, otherwise: This is judged once the answer is right and nothing races.}
      - {that: speedup >= 6, otherwise: "On 8 threads its speed-up is {{ speedup:.1f }}."}
      - {that: gain >= 3, otherwise: "It is fast, but 8 threads do too little better than 2. The speed must come from sharing the work."}
    passed: On 8 threads its speed-up is {{ speedup:.1f }}.
    hints:
      - Open the Runs panel. While only one lane computes, the program is in a loop that is still serial.
      - "A loop can have two reductions: `reduction(+ : length) reduction(max : highest)`."
