title: MPI from Python
summary: Share a Python program among ranks with mpi4py, and combine their results.
level: intermediate
minutes: 30
objectives:
  - Start a Python program on several ranks
  - Scatter and reduce Python objects with mpi4py
  - Tell the methods for objects from those for numpy arrays
panels: [files, runs]
cluster: campus
on_site:
  takes: names
  min_nodes: 1
time_scale: 100

vary:
  length: {one_of: [4000, 4200, 4400, 4600]}
  secret: {between: [1000, 999999]}

trials:
  tried:
    sources: [motifs.py]
    try: {ranks: "[2, 4]"}
    run: module load {{ site.mpi }} && seq {{ secret }} {{ secret + 22 }} | srun -n {{ ranks }} --input=0 python3 motifs.py
    label: On {{ ranks }} ranks
    reference:
      run: module load {{ site.mpi }} && seq {{ secret }} {{ secret + 22 }} | srun -n 1 python3 motifs.py

measures:
  largest: last(tried.cases) if tried.right else none

checks:
  - name: shared
    title: The ranks share the seeds, and motifs.py prints the same counts
    points: 2
    require:
      - {that: tried.right, otherwise: "{{ tried.problem }}"}
      - that: largest.used.bytes > 0 and largest.speedup >= 1.1 * first(tried.cases).speedup
        otherwise: The counts are right, but 4 ranks are no faster than 2.
    hints:
      - "`comm.scatter` takes a list with exactly one item for each rank. An item can be a list."
      - A motif may be among the first five overall without being among the first five of any rank.
  - name: fast
    title: It is at least 2.5 times as fast on 4 ranks
    points: 2
    require:
      - {that: largest.used.bytes > 0, otherwise: This is judged once the first check passes.}
      - {that: largest.speedup >= 2.5, otherwise: "On 4 ranks its speed-up is {{ largest.speedup:.1f }}."}
      - that: largest.speedup >= 1.4 * first(tried.cases).speedup
        otherwise: It is fast, but 4 ranks do too little better than 2. The speed must come from sharing the work.
    passed: On 4 ranks its speed-up is {{ largest.speedup:.1f }}.
    hints:
      - "`seeds[r::comm.size]` deals the seeds out evenly. Rank 0 should take a share too."
