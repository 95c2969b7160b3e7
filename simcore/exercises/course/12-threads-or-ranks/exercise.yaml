title: Threads or ranks
summary: Match --cpus-per-task, --ntasks and --nodes to the way in which a program is parallel.
level: intermediate
minutes: 25
objectives:
  - Tell a threaded program from an MPI program
  - Ask for CPUs or for tasks to match
  - Check a job's CPU efficiency
panels: [nodes, files, jobs, runs]
cluster: campus
on_site:
  takes: nodes
  min_nodes: 8
  needs:
    - that: site.cores >= 16 and site.memory_mb >= 16 * GB
      otherwise: it needs nodes with 16 cores and 16 GB
injections: [burst, steady_load, wall]

vary:
  threads: {between: [4, 16]}
  ranks: {between: [site.cores + 8, 3 * site.cores], step: 4}

programs:
  smooth: {}
  wave: {parameters: {hours: "{{ 0.75 * site.cores }}", parallel_share: "{{ 1 - 0.064 / site.cores }}"}}
load:
  models:
    - {percent: 30, lasts: 3d}

measures:
  tried: count(job for job in jobs if 'smooth' in job.programs or 'wave' in job.programs or job.state == 'PENDING')
  smooths: "[run for run in runs if run.program == 'smooth' and run.finished and run.job]"
  threaded: "[run for run in smooths if run.copies == 1 and run.threads == threads and run.cpus == threads]"
  waves: "[run for run in runs if run.program == 'wave' and run.finished and run.job]"
  spread: "[run for run in waves if run.ranks == ranks and run.nodes > 1 and run.cpus >= ranks]"
  thread_use: >-
    max(run.cpu_time / (job.cpus * job.elapsed) for run in threaded for job in jobs if job.id == run.job)
  rank_use: >-
    max(run.cpu_time / (job.cpus * job.elapsed) for run in spread for job in jobs if job.id == run.job)

checks:
  - name: threads
    title: smooth ran as one process with {{ threads }} threads on {{ threads }} CPUs
    points: 2
    require:
      - {that: smooths, otherwise: No job has run smooth to its end yet.}
      - {that: tried <= 12, otherwise: "You submitted {{ tried }} jobs. Reset the lab, and use at most 12."}
      - that: threaded
        otherwise: >-
          Your last run had processes: {{ last(smooths).copies }}, threads in each:
          {{ last(smooths).threads }}, CPUs for each: {{ last(smooths).cpus }}.
    hints:
      - Threads share one process, so ask for one task with `--cpus-per-task={{ threads }}`.
      - Slurm does not tell the program. Pass `--threads $SLURM_CPUS_PER_TASK` yourself.
  - name: ranks
    title: wave ran as {{ ranks }} ranks over several nodes
    points: 2
    require:
      - {that: waves, otherwise: No job has run wave to its end yet.}
      - {that: tried <= 12, otherwise: "You submitted {{ tried }} jobs. Reset the lab, and use at most 12."}
      - that: spread
        otherwise: >-
          Your last run had ranks: {{ last(waves).ranks }}, CPUs: {{ last(waves).cpus }}, nodes:
          {{ last(waves).nodes }}.
    hints:
      - Each rank is a task. Ask for `--ntasks={{ ranks }}` and start it with `srun ./wave`.
  - name: efficient
    title: Both jobs used at least 70% of their CPU time
    require:
      - {that: threaded and spread, otherwise: This is judged once both have run as asked.}
      - that: min(thread_use, rank_use) >= 0.7
        otherwise: >-
          smooth used {{ round(100 * thread_use) }}% of its job's CPU time, and wave
          {{ round(100 * rank_use) }}%. Give each a job of its own, with no more CPUs than it uses.
