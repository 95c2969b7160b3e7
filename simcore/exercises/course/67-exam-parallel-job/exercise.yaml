title: "Exam: a parallel job"
summary: Make a job use the cores that it holds, and measure how it scales. Variants differ in the kind of program and in the fault.
level: intermediate
minutes: 25
objectives:
  - Tell a threaded program from an MPI program, and launch each
  - Measure speed-up and efficiency
panels: [files, jobs]
cluster: campus
on_site:
  takes: nodes
  min_nodes: 2
  needs:
    - that: site.cores >= 32 and site.memory_mb >= 16 * GB
      otherwise: it needs nodes with 32 cores and 16 GB
hide: [why, diagnosis, lint, what_if, rewind]

vary:
  kind: {one_of: [threads, mpi]}
  fault: {one_of: "['untold', 'copies', 'crowded'] if kind == 'threads' else ['unlaunched', 'one_task', 'crowded']"}
  cause: "'copies' if fault == 'copies' else 'crowded' if fault == 'crowded' else 'idle'"
  given: {one_of: [4, 8, 16]}
  cores: {one_of: [5, 6, 7, 9, 10, 11, 12, 13, 14, 15]}
  minutes: {between: [60, 120]}
  share: {one_of: [0.72, 0.76, 0.8, 0.86, 0.88, 0.9, 0.93, 0.94, 0.95, 0.97, 0.975]}
  sizes: "[2, 4, 8, 16, 32]"
  efficient: max(n for n in sizes if 1 / (n * (1 - share) + share) >= 0.65)
  speedup: 1 / (1 - share + share / cores)
  request: >-
    '--ntasks=1' if fault == 'crowded' else
    ('--cpus-per-task=' if fault in ['untold', 'one_task'] else '--ntasks=') + text(given)
  launch: >-
    './solve' if fault in ['untold', 'unlaunched'] else 'srun ./solve' if fault != 'crowded' else
    'OMP_NUM_THREADS=' + text(given) + ' ./solve' if kind == 'threads' else
    'mpirun --oversubscribe -n ' + text(given) + ' ./solve'
  proper: "'OMP_NUM_THREADS=$SLURM_CPUS_PER_TASK ./solve' if kind == 'threads' else 'srun ./solve'"
  option: "'-c' if kind == 'threads' else '-n'"
keep_if:
  - all(abs(1 / (n * (1 - share) + share) - 0.65) > 0.02 for n in sizes)

programs:
  solve:
    declared:
      name: solve
      summary: "solve a system of equations, with {{ 'OpenMP' if kind == 'threads' else 'MPI' }}"
      parallel: "{{ kind }}"
      variables: [{name: wanted, variable: OMP_NUM_THREADS, type: integer, default: 1, minimum: 1, maximum: 256,
                   help: "{{ 'how many threads to start' if kind == 'threads' else 'not used' }}"}]
      threads: "{{ 'wanted' if kind == 'threads' else 1 }}"
      seconds: "{{ minutes }} * minute * (1 - {{ share }} + {{ share }} / workers)"
      end_text: "solve: finished in {{ elapsed:.0f }} seconds"

questions:
  cause: {prompt: "Why was the first job slow?", type: text, choices: [idle, copies, crowded], tries: 1}
  speedup: {prompt: "What is the speed-up on {{ cores }} cores?", tries: 2}
  efficient:
    prompt: What is the largest of these core counts that is at least 65% efficient?
    type: text
    choices: ["2", "4", "8", "16", "32"]
    tries: 1

measures:
  sound: >-
    [run.ranks * run.threads for run in runs for job in jobs
     if run.program == 'solve' and run.finished and job.id == run.job and not job.preset and run.copies == 1
     and job.cpus == run.ranks * run.threads
     and run.elapsed <= 1.1 * minutes * minute * (1 - share + share / job.cpus)]

checks:
  - name: parallel
    title: A job ran solve once, on all of its {{ cores }} cores
    points: 4
    require:
      - {that: cores in sound, otherwise: No job has done that yet.}
  - name: cause
    title: You named the cause
    points: 2
    require:
      - {that: cores in sound and answers.cause, otherwise: This is judged once you have answered and the job has run properly.}
      - {that: answers.cause == cause, otherwise: That was not the cause.}
  - name: speedup
    title: You measured the speed-up to within 3%
    points: 2
    require:
      - {that: cores in sound and answers.speedup != none, otherwise: This is judged once you have answered and the job has run properly.}
      - {that: "near(answers.speedup, speedup, 0.03 * speedup)", otherwise: That is not the speed-up.}
  - name: efficient
    title: You found the largest efficient size
    points: 2
    require:
      - that: answers.efficient and near(answers.speedup, speedup, 0.03 * speedup) and cores in sound
        otherwise: This is judged once you have answered and your speed-up is right.
      - {that: answers.efficient == text(efficient), otherwise: That is not the size.}
