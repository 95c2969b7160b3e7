title: Place ranks and threads
summary: Combine MPI with OpenMP, to use every core when a rank on each would not fit in memory.
level: advanced
minutes: 40
objectives:
  - Add OpenMP threads to an MPI program
  - Work out how many ranks fit in a node's memory
  - Ask Slurm for nodes, ranks and threads that agree with each other
panels: [files, jobs, runs]
cluster: workshop
on_site:
  takes: names
  min_nodes: 2
time_scale: 1000
memory_scale: 200

vary:
  table: {one_of: [14, 16, 30, 32]}
  secret: {between: [1000, 999999]}
  fit: 4 if table < 20 else 2

trials:
  tried:
    sources: [reactor.c, job.sh]
    build: module load {{ site.mpi }} && mpicc -O2 -fopenmp reactor.c -o reactor
    program: reactor
    try: {is_job: "[false, true]"}
    run: >-
      module load {{ site.mpi }} &&
      {{ 'sbatch --wait --quiet --output=job.out job.sh && grep total job.out' if is_job
      else 'OMP_NUM_THREADS=4 srun -N 2 -c 4 --mem=0 ./reactor' }}
    label: "{{ 'In job.sh' if is_job else 'On 2 ranks of 4 threads' }}"
    reference:
      build: module load {{ site.mpi }} && mpicc -O2 reactor.c -o reactor
      run: module load {{ site.mpi }} && srun -n 1 --mem=0 ./reactor

measures:
  alone: first(tried.cases)
  job: last(tried.cases) if tried.right else none
  is_threaded: alone.right and alone.race_free and alone.used.threads == 4 and alone.speedup >= 6

checks:
  - name: threaded
    title: Each rank of reactor.c shares its neutrons among threads
    points: 2
    require:
      - {that: not alone.race, otherwise: "Two threads race, at {{ alone.race }}."}
      - {that: alone.right, otherwise: "{{ tried.problem }}"}
      - {that: alone.used.threads == 4, otherwise: "With OMP_NUM_THREADS=4, a rank should have 4 threads. It has {{ alone.used.threads }}."}
      - {that: is_threaded, otherwise: "On 2 ranks of 4 threads, its speed-up is only {{ alone.speedup:.1f }}."}
    hints:
      - Share the loop over the neutrons, with a reduction for `sum`. The threads of a rank read one table.
  - name: placed
    title: job.sh keeps all 16 cores of two nodes busy, with as many ranks as fit
    points: 3
    require:
      - {that: is_threaded, otherwise: This is judged once the first check passes.}
      - {that: tried.right, otherwise: "{{ tried.problem }}"}
      - {that: job.used.nodes == 2, otherwise: "The program should run on 2 nodes, and not on {{ job.used.nodes }}."}
      - that: job.used.ranks * job.used.threads == 16 and job.used.cpus == 16
        otherwise: "Ranks: {{ job.used.ranks }}. Threads in each: {{ job.used.threads }}. CPUs that they can use: {{ job.used.cpus }}."
      - {that: job.used.ranks >= 2 * fit, otherwise: "It works, but more ranks would fit in a node's memory."}
      - {that: job.used.threads > 1, otherwise: "Each rank must keep the whole table, and share it among its threads."}
      - {that: job.speedup >= 12, otherwise: "On 16 cores its speed-up is only {{ job.speedup:.1f }}."}
    passed: On 16 cores its speed-up is {{ job.speedup:.1f }}.
    hints:
      - Ranks on a node times threads in a rank must be 8, and the ranks' memory together must fit in the node.
      - "`--cpus-per-task` reserves the cores, `srun` must pass them on, and `OMP_NUM_THREADS` uses them."
