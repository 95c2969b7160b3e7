title: Weak scaling
summary: Grow the problem with the number of ranks, and keep the time from growing too.
level: intermediate
minutes: 40
objectives:
  - Tell weak scaling from strong scaling
  - Run a weak scaling study and work out its efficiency
  - Find the work of a rank that grows with the whole problem, and remove it
panels: [files, runs]
cluster: campus
on_site:
  takes: names
  min_nodes: 1
time_scale: 1000

vary:
  bounces: {one_of: [8, 9, 10, 11]}
  share: {one_of: [80000, 100000, 120000]}
  secret: {between: [1000, 999999]}

trials:
  tried:
    sources: [shield.c]
    build: module load {{ site.mpi }} && mpicc -O2 shield.c -o shield
    program: shield
    try: {ranks: "[2, 16]"}
    run: module load {{ site.mpi }} && srun -n {{ ranks }} ./shield {{ ranks * share + 1 }} {{ secret }}
    label: On {{ ranks }} ranks
    reference:
      build: module load {{ site.mpi }} && mpicc -O2 shield.c -o shield
      run: module load {{ site.mpi }} && srun -n 1 ./shield {{ ranks * share + 1 }} {{ secret }}

measures:
  speedup: last(tried.cases).speedup if tried.right else none
  efficiency: first(tried.cases).elapsed / last(tried.cases).elapsed if tried.right else none
  studied: >-
    [run for run in runs if run.program == 'shield' and run.job and run.finished
    and first(run.arguments) == text(run.ranks * share)]

checks:
  - name: divided
    title: shield.c divides the particles among its ranks, and the answer is the same
    require:
      - {that: tried.right, otherwise: "{{ tried.problem }}"}
      - that: speedup >= 1.3 * first(tried.cases).speedup
        otherwise: The answer is right, but the ranks do not share the work yet.
    hints:
      - Particle i must get the same random number as before, whichever rank follows it.
  - name: measured
    title: You have run it on 1, 4 and 16 ranks, with {{ share }} particles for each rank
    require:
      - {that: tried.right, otherwise: This is judged once the answer is right.}
      - that: all(n in studied.ranks for n in [1, 4, 16])
        otherwise: "The run with -n {{ first(n for n in [1, 4, 16] if n not in studied.ranks) }} is missing. The argument is the number of particles in all."
  - name: flat
    title: On 16 ranks its efficiency is at least 85%
    points: 2
    require:
      - {that: tried.right, otherwise: This is judged once the answer is right.}
      - that: speedup >= 0.85 * 16
        otherwise: On 16 ranks its efficiency is {{ 100 * speedup / 16:.0f }}%.
      - that: efficiency >= 0.85
        otherwise: It is fast, but 16 ranks take {{ 1 / efficiency:.1f }} times as long as 2, with the same share for each.
    passed: On 16 ranks its efficiency is {{ 100 * speedup / 16:.0f }}%.
    hints:
      - Count the calls of `next` on the last rank. Does that number grow with the number of ranks?
      - Give each rank one block of particles, and `jump` to its start.
