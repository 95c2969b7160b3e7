title: Strong scaling with MPI
summary: Divide a fixed problem among MPI ranks, and give each of them a fair share of the work.
level: intermediate
minutes: 40
objectives:
  - Divide a loop among MPI ranks
  - Combine their results with MPI_Reduce
  - Measure strong scaling and find an imbalance
panels: [files, runs]
cluster: campus
on_site:
  takes: names
  min_nodes: 1
time_scale: 1000

vary:
  depth: {one_of: [200, 240, 280]}
  secret: {between: [161, 191], step: 2}

trials:
  tried:
    sources: [area.c]
    build: module load {{ site.mpi }} && mpicc -O2 area.c -o area
    program: area
    try: {ranks: "[3, 16]", rows: "[13, secret]"}
    run: module load {{ site.mpi }} && srun -n {{ ranks }} ./area {{ rows }}
    label: On {{ ranks }} ranks
    reference:
      build: module load {{ site.mpi }} && mpicc -O2 area.c -o area
      run: module load {{ site.mpi }} && srun -n 1 ./area {{ rows }}

measures:
  speedup: last(tried.cases).speedup if tried.right else none

checks:
  - name: divided
    title: area.c divides the rows among its ranks and prints the right answer once
    points: 2
    require:
      - {that: tried.right, otherwise: "{{ tried.problem }}"}
      - {that: speedup >= 2, otherwise: "The answer is right, but on 16 ranks its speed-up is only {{ speedup:.1f }}."}
    hints:
      - Each rank counts in its own rows. `MPI_Reduce` with `MPI_SUM` adds the counts up on rank 0.
      - The number of rows need not be a multiple of the number of ranks, and may even be smaller.
  - name: scales
    title: It is at least 12 times as fast on 16 ranks
    points: 2
    require:
      - {that: tried.right, otherwise: This is judged once the answer is right.}
      - {that: speedup >= 12, otherwise: "On 16 ranks its speed-up is {{ speedup:.1f }}."}
      - that: speedup >= 3 * tried.cases[1].speedup
        otherwise: It is fast, but 16 ranks do too little better than 3. The speed must come from sharing the work.
    passed: On 16 ranks its speed-up is {{ speedup:.1f }}.
    hints:
      - The rows in the middle take far longer than those at the edges. Which ranks get them?
      - "Deal the rows out like cards: rank r takes rows r, r + size, r + 2 × size, and so on."
