title: First messages with MPI
summary: Send work from one rank to the others, and bring their results back in order.
level: beginner
minutes: 45
objectives:
  - Build an MPI program and start it on several ranks
  - Pass data between ranks with MPI_Send and MPI_Recv
  - Divide a list that is no multiple of the number of ranks
panels: [files, runs]
cluster: campus
on_site:
  takes: names
  min_nodes: 1
time_scale: 1000

vary:
  rounds: {one_of: [50000, 55000, 60000, 65000]}
  secret: {between: [1000, 999999]}

trials:
  tried:
    sources: [score.c]
    build: module load {{ site.mpi }} && mpicc -O2 score.c -o score
    program: score
    try: {case: "[[4, 3], [2, 47], [8, 47]]"}
    run: module load {{ site.mpi }} && seq {{ secret }} {{ secret + case[1] - 1 }} | srun -n {{ case[0] }} --input=0 ./score
    label: With {{ case[1] }} keys on {{ case[0] }} ranks
    reference:
      build: module load {{ site.mpi }} && mpicc -O2 score.c -o score
      run: module load {{ site.mpi }} && seq {{ secret }} {{ secret + case[1] - 1 }} | srun -n 1 ./score

measures:
  largest: last(tried.cases) if tried.right else none

checks:
  - name: sent
    title: The ranks exchange keys and scores in messages, and the output is the same
    points: 2
    require:
      - {that: tried.right, otherwise: "{{ tried.problem }}"}
      - that: all(kind == 'barrier' for kind in largest.used.collectives)
        otherwise: The output is right, but it uses collective operations. Here, use only sends and receives.
      - {that: largest.used.messages >= 14, otherwise: "The output is right, but not every rank gets keys and sends scores back."}
    hints:
      - The other ranks do not know `count`. Send it to them first.
      - Rank r can take the keys from `r * count / size` up to `(r + 1) * count / size`, which may be none.
  - name: fast
    title: It is at least 6 times as fast on 8 ranks
    points: 2
    require:
      - that: largest.used.messages >= 14 and all(kind == 'barrier' for kind in largest.used.collectives)
        otherwise: This is judged once the first check passes.
      - {that: largest.speedup >= 6, otherwise: "On 8 ranks its speed-up is {{ largest.speedup:.1f }}."}
      - that: largest.speedup >= 3 * tried.cases[1].speedup
        otherwise: It is fast, but 8 ranks do too little better than 2. The speed must come from sharing the work.
    passed: On 8 ranks its speed-up is {{ largest.speedup:.1f }}.
    hints:
      - Send every rank its keys before you wait for any scores, or only one rank works at a time.
