title: Balance the load
summary: Keep every thread busy when some rounds of a loop take far longer than others.
level: intermediate
minutes: 30
objectives:
  - Recognise an imbalance in a timeline of threads
  - Compare static and dynamic schedules, and the sizes of their chunks
  - Choose a schedule for work whose cost is not known beforehand
panels: [runs, files]
cluster: campus
on_site:
  takes: names
  min_nodes: 1
time_scale: 1000

vary:
  pace: {one_of: [24, 26, 28, 30]}
  secret: {between: [1000, 999999]}

trials:
  tried:
    sources: [comets.c]
    build: module load {{ site.compiler }} && gcc -O2 -fopenmp comets.c -o comets
    program: comets
    try: {threads: "[2, 8]"}
    run: OMP_NUM_THREADS={{ threads }} srun -c {{ threads }} ./comets 1203 {{ secret }}
    label: On {{ threads }} threads
    reference:
      build: module load {{ site.compiler }} && gcc -O2 comets.c -o comets
      run: srun ./comets 1203 {{ secret }}

measures:
  speedup: last(tried.cases).speedup if tried.right else none
  gain: speedup / first(tried.cases).speedup

checks:
  - name: shared
    title: Threads share the comets, and the sum is the same
    require:
      - {that: not tried.race, otherwise: "Two threads race, at {{ tried.race }}."}
      - {that: tried.right, otherwise: "{{ tried.problem }}"}
      - {that: tried.race_free and gain >= 1.2, otherwise: "The sum is right, but 8 threads are no faster than 2."}
    hints:
      - "`total` needs a reduction."
  - name: balanced
    title: It is at least 7 times as fast on 8 threads
    points: 3
    require:
      - {that: tried.right and tried.race_free, otherwise: This is judged once the sum is right and nothing races.}
      - {that: speedup >= 7, otherwise: "On 8 threads its speed-up is {{ speedup:.1f }}."}
      - {that: gain >= 3, otherwise: "It is fast, but 8 threads do too little better than 2. The speed must come from sharing the work."}
    passed: On 8 threads its speed-up is {{ speedup:.1f }}.
    hints:
      - Every eighth comet is slow. If eight threads take turns, who gets those?
      - Let a thread take its next comet only when it is free, and keep the chunks small.
