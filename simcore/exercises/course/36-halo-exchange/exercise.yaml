title: A halo exchange
summary: Cut a grid into strips, and let neighbouring ranks swap only their edges.
level: advanced
minutes: 50
objectives:
  - Divide a grid among ranks, each with a halo
  - Exchange halos with MPI_Sendrecv and MPI_PROC_NULL
  - Relate the cost of messages to the edge of a strip, and that of computing to its area
panels: [files, runs]
cluster: campus
on_site:
  takes: names
  min_nodes: 1
time_scale: 1000

vary:
  columns: {one_of: [200, 220, 240, 260]}
  secret: {between: [1000, 999999]}

trials:
  tried:
    sources: [heat.c]
    build: module load {{ site.mpi }} && mpicc -O2 heat.c -o heat
    program: heat
    try: {ranks: "[2, 8]"}
    run: module load {{ site.mpi }} && srun -n {{ ranks }} ./heat 301 {{ secret }}
    label: On {{ ranks }} ranks
    tolerance: 0.000000001
    reference:
      build: module load {{ site.mpi }} && mpicc -O2 heat.c -o heat
      run: module load {{ site.mpi }} && srun -n 1 ./heat 301 {{ secret }}

measures:
  largest: last(tried.cases) if tried.right else none
  rows_sent: largest.used.bytes / (8 * columns)
  # Twelve steps need 168 rows. The rest leaves room to scatter and gather the plate.
  swaps_edges: largest.used.messages >= 14 and rows_sent >= 100 and rows_sent <= 1200

checks:
  - name: swapped
    title: Neighbours swap their edges, and the answer is the same
    points: 2
    require:
      - {that: tried.right, otherwise: "{{ tried.problem }}"}
      - that: rows_sent <= 1200
        otherwise: The answer is right, but 8 ranks sent {{ rows_sent:.0f }} rows. In each step, a neighbour needs only one.
      - {that: swaps_edges, otherwise: "The answer is right, but neighbours do not send each other their edges."}
    hints:
      - Send row 1 up and receive into row `mine + 1` from below. Then do the same the other way.
      - The halo goes out of date in every step. And the number of rows need not be a multiple of the number of ranks.
  - name: fast
    title: It is at least 6 times as fast on 8 ranks
    points: 2
    require:
      - {that: swaps_edges, otherwise: This is judged once the first check passes.}
      - {that: largest.speedup >= 6, otherwise: "On 8 ranks its speed-up is {{ largest.speedup:.1f }}."}
      - that: largest.speedup >= 3 * first(tried.cases).speedup
        otherwise: It is fast, but 8 ranks do too little better than 2. The speed must come from sharing the work.
    passed: On 8 ranks its speed-up is {{ largest.speedup:.1f }}.
    hints:
      - Each rank should fill and update only its own strip.
