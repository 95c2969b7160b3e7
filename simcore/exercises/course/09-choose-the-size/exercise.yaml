title: Choose the size
summary: A job can run on any number of nodes. Trade waiting against running to get its result soonest.
level: intermediate
minutes: 30
objectives:
  - Weigh a job's run time against its wait
  - Choose the size that gives the result soonest
panels: [schedule, files, jobs, rewind]
cluster: classic
on_site: nodes
clock: manual
injections: [burst, steady_load, reservation, wall]

vary:
  parallel_hours: {between: [16, 24]}
  first_nodes: {between: [30, 31]}
  first_hours: {between: [8, 11], step: 0.5}
  second_nodes: {between: [29, 31]}
  second_hours: {between: [0.5, 1], step: 0.25}
  third_nodes: {between: [25, 28]}
  third_hours: {between: [7, 10], step: 0.5}
  idle: 32 - first_nodes
  at_once: (2 + parallel_hours / idle) * hour
  widest: (first_hours + second_hours + third_hours + 2 + parallel_hours / 32) * hour
keep_if:
  - at_once > 1.1 * (first_hours + second_hours + 2 + parallel_hours / (32 - third_nodes)) * hour
  - best.nodes != idle and best.nodes != 32
  - min(at_once, widest) > 1.05 * best.value

programs:
  myprogram: {parameters: {parallel_hours: "{{ parallel_hours }}"}}
load:
  jobs:
    - {nodes: "{{ first_nodes }}", limit: "{{ first_hours * hour }}"}
    - {nodes: "{{ second_nodes }}", limit: "{{ second_hours * hour }}"}
    - {nodes: "{{ third_nodes }}", limit: "{{ third_hours * hour }}"}

best:
  try: {nodes: "range(1, 33)"}
  run: sbatch -N {{ nodes }} -t {{ ceil(120 + 60 * parallel_hours / nodes) }} batch.slurm
  minimise: result

measures:
  started: "[run for run in runs if run.program == 'myprogram' and run.job]"
  done: first(run for run in started if run.finished)
  result: done.end
  job: first(job for job in jobs if job.id == done.job)
  chosen: job.min_nodes == job.max_nodes
  submitted: count(job for job in jobs if job.tool == 'sbatch' or 'myprogram' in job.programs)

checks:
  - name: one_job
    title: One job ran myprogram to its end
    points: 1
    require:
      - that: submitted
        otherwise: You have not submitted a job yet.
      - that: submitted == 1
        otherwise: You have submitted {{ submitted }} jobs. Reset the lab, then submit only one.
      - that: last(jobs).state != 'TIMEOUT'
        otherwise: >-
          Your job was stopped at its limit of {{ duration(last(jobs).limit) }}, before myprogram
          had finished. Reset the lab and ask for enough time.
      - that: done
        otherwise: No run of myprogram has finished yet. Skip ahead, then read the job's output.
    passed: Job {{ job.id }} ran myprogram on {{ job.nodes }} of the 32 nodes.
    hints:
      - On n nodes myprogram needs 2 + {{ parallel_hours }}/n hours. Ask for at least that.
  - name: soonest
    title: The result came within 2% of the soonest possible time
    points: 3
    require:
      - that: done and submitted == 1
        otherwise: This is judged once your one job has finished.
      - that: chosen
        otherwise: A range of nodes leaves the choice to Slurm. Reset the lab, and ask for one size.
      - that: result <= 1.02 * best.value
        otherwise: >-
          With --nodes={{ job.nodes }} the job began after {{ duration(job.start) }} and ran for
          {{ duration(done.elapsed) }}, so its result came after {{ duration(result) }}. Another
          size gets it sooner. Reset the lab to try again.
    partial:
      - {when: done and submitted == 1 and chosen and result <= 1.1 * best.value, points: 1}
    passed: Your result came after {{ duration(result) }}; the soonest is {{ duration(best.value) }}.
    hints:
      - Run `squeue -o "%i %T %D %l %S"` to see how many nodes each job holds, and when.
      - Each job ahead of yours leaves some nodes free. A job of that size can run beside it.
      - "`sbatch --test-only -N 4 -t 8:00:00 batch.slurm` says when a request would start."
