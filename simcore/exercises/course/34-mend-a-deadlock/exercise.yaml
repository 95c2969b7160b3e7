title: Mend a deadlock
summary: Find out why a program that works on a small input hangs on a large one.
level: intermediate
minutes: 30
objectives:
  - Tell a deadlock from a slow program, and find the calls in which it waits
  - Explain why MPI_Send returns at once only for small messages
  - Exchange messages safely, without making the ranks wait in line
panels: [files, runs]
cluster: campus
on_site:
  takes: names
  min_nodes: 1
time_scale: 1000

vary:
  weight: {one_of: [3, 5, 7, 11]}
  secret: {between: [1000, 999999]}

trials:
  tried:
    sources: [ring.c]
    # A safe program also works if no send is buffered.
    build: module load {{ site.mpi }} && mpicc -O2 -DMPI_Send=MPI_Ssend ring.c -o ring
    program: ring
    try: {ranks: "[3, 8]"}
    run: module load {{ site.mpi }} && srun -n {{ ranks }} ./ring 20000 {{ secret }}
    label: On {{ ranks }} ranks, with no send buffered
    reference:
      build: module load {{ site.mpi }} && mpicc -O2 ring.c -o ring
      run: module load {{ site.mpi }} && srun -n {{ ranks }} ./ring 20000 {{ secret }}

measures:
  largest: last(tried.cases) if tried.right else none
  passes_blocks: largest.used.messages >= 8 * 7 and largest.used.bytes >= 8 * 7 * 20000 * 2

checks:
  - name: ends
    title: ring.c passes large blocks round the ring, and prints the right total
    points: 2
    require:
      - {that: tried.right, otherwise: "{{ tried.problem }}"}
      - {that: passes_blocks, otherwise: "The total is right, but the blocks must still travel round the ring in messages."}
    hints:
      - Every rank is in `MPI_Send`, so nobody has reached `MPI_Recv`.
      - Smaller messages only hide the fault. The checks make every `MPI_Send` wait for its receiver.
  - name: together
    title: The ranks pass their blocks at the same time
    points: 2
    require:
      - {that: passes_blocks, otherwise: This is judged once the first check passes.}
      - that: largest.speedup >= 0.45
        otherwise: On 8 ranks it takes {{ 1 / largest.speedup:.1f }} times as long as it needs to.
    hints:
      - If only one rank receives first, the others go one after another. The Runs panel shows a staircase.
      - "`MPI_Sendrecv` sends and receives in one call."
