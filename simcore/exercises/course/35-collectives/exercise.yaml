title: Collective operations
summary: Spread data over the ranks, combine their sums and gather the result, each in one call.
level: intermediate
minutes: 45
objectives:
  - Choose between a broadcast, a scatter, a gather and a reduction
  - Give ranks shares of unequal size with MPI_Scatterv and MPI_Gatherv
  - Give every rank a combined value with MPI_Allreduce
panels: [files, runs]
cluster: campus
on_site:
  takes: names
  min_nodes: 1
time_scale: 1000

vary:
  rounds: {one_of: [60000, 65000, 70000, 75000]}
  secret: {between: [100, 900]}

trials:
  tried:
    sources: [level.c]
    build: module load {{ site.mpi }} && mpicc -O2 level.c -o level
    program: level
    try: {case: "[[4, 3], [2, 47], [8, 47]]"}
    run: module load {{ site.mpi }} && seq {{ secret }} 9 9000 | sed -n 1,{{ case[1] }}p | srun -n {{ case[0] }} --input=0 ./level
    label: With {{ case[1] }} readings on {{ case[0] }} ranks
    tolerance: 0.001
    reference:
      build: module load {{ site.mpi }} && mpicc -O2 level.c -o level
      run: module load {{ site.mpi }} && seq {{ secret }} 9 9000 | sed -n 1,{{ case[1] }}p | srun -n 1 ./level

measures:
  largest: last(tried.cases) if tried.right else none
  kinds: largest.used.collectives if largest else []
  is_collective: largest.used.messages == 0 and 'scatter' in kinds and 'gather' in kinds and ('allreduce' in kinds or 'reduce' in kinds)

checks:
  - name: collective
    title: level.c scatters, reduces and gathers, and the output is the same
    points: 2
    require:
      - {that: tried.right, otherwise: "{{ tried.problem }}"}
      - {that: largest.used.messages == 0, otherwise: "The output is right, but here the ranks may use only collective operations."}
      - that: is_collective
        otherwise: The output is right, but it needs a scatter, a reduction and a gather. It uses {{ join(kinds, ' and ') or 'none' }}.
    hints:
      - Every rank needs `count` before it can work out the shares.
      - The mean is that of all the readings, so every rank needs the sum of all ranks' sums.
  - name: fast
    title: It is at least 6 times as fast on 8 ranks
    points: 2
    require:
      - {that: is_collective, otherwise: This is judged once the first check passes.}
      - {that: largest.speedup >= 6, otherwise: "On 8 ranks its speed-up is {{ largest.speedup:.1f }}."}
      - that: largest.speedup >= 3 * tried.cases[1].speedup
        otherwise: It is fast, but 8 ranks do too little better than 2. The speed must come from sharing the work.
    passed: On 8 ranks its speed-up is {{ largest.speedup:.1f }}.
    hints:
      - If one rank takes the whole remainder, the others wait for it. No two shares need differ by more than one.
