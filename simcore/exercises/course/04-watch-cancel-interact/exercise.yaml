title: Watch, cancel, work interactively
summary: Follow your jobs, stop the one that has gone wrong, and borrow a shell on a compute node.
level: beginner
minutes: 20
objectives:
  - Follow running jobs and their output
  - Cancel one job and spare the others
  - Work in an interactive job
panels: [jobs]
cluster: workshop
on_site:
  takes: nodes
  needs:
    - that: site.cores >= 5 and site.memory_mb >= 4 * GB
      otherwise: it needs nodes with 5 cores and 4 GB
injections: [wall]
reset_counts: true
redraw_on_reset: true

vary:
  datasets: {one_of: [alpine, boreal, coastal, desert, estuary, forest, prairie, tundra], pick: 5}
  faulty: {one_of: datasets}
  code: {between: [1000, 9999]}
  borrowed: {between: [15, 55]}
  others: {between: [2, 6]}

programs:
  probe: {path: /usr/local/bin/probe}
  process:
    declared:
      name: process
      summary: process a stream of records, and log how it goes
      parameters: {faulty: "{{ faulty }}", code: "{{ code }}"}
      operands: [{name: dataset, help: the name of the data set}]
      seconds: 90 * minute
      start_text: "process: opened {{ dataset }}"
      progress:
        - {every: 2 * minute, when: dataset != faulty, text: "batch {{ count }}: 500 records written"}
        - {every: 2 * minute, when: dataset == faulty, text: "batch {{ count }}: ERROR {{ code }}: 0 records written"}
      end_text: "process: closed {{ dataset }}"
load:
  jobs:
    - {count: "{{ others }}", cpus_per_node: 2, limit: 4h, at: -20min}

questions:
  error: {prompt: "What is the number of the error that the faulty job logs?"}

measures:
  given: "[job for job in jobs if job.preset]"
  bad: first(job for job in given if job.name == faulty)
  good: "[job for job in given if job.name != faulty]"
  probed_in: "[run.job for run in runs if run.program == 'probe' and run.interactive]"
  shells: >-
    [job for job in jobs if job.id in probed_in and job.name != 'probe'
     and (job.tool == 'salloc' or any(step.terminal for step in steps if step.job == job.id))]

checks:
  - name: cancelled
    title: You found the faulty job and cancelled it
    points: 2
    require:
      - {that: answers.error != none, otherwise: Find the job that logs errors and give their number.}
      - {that: answers.error == code, otherwise: "No job has logged error {{ answers.error }}."}
      - that: bad.cancelled_by_student
        otherwise: The job that logs it is {{ bad.state }}. Cancel it before it ends.
    hints:
      - Skip a few minutes so that the jobs have written something, then run `tail -n 3 *.log`.
      - "`squeue --me` gives the id that belongs to each name. `scancel` takes the id."
  - name: spared
    title: The other four jobs completed
    require:
      - that: not any(good.cancelled_by_student)
        otherwise: You cancelled a healthy job. Reset the lab to try again.
      - that: all(job.state == 'COMPLETED' for job in good)
        otherwise: They are still running. Skip ahead once you have cancelled the faulty one.
      - {that: bad.cancelled_by_student, otherwise: The faulty job was left to run as well.}
  - name: interactive
    title: You ran probe in an interactive job, and gave the node back
    points: 2
    require:
      - {that: shells, otherwise: probe has not yet run inside an interactive shell on a node.}
      - that: borrowed * minute in shells.limit
        otherwise: Your shell had a limit of {{ duration(last(shells).limit) }}. Ask for {{ borrowed }} minutes.
      - that: any(job.end != none and job.state != 'TIMEOUT' for job in shells)
        otherwise: Job {{ last(shells).id }} is {{ last(shells).state }}. Leave it with exit before its limit.
    hints:
      - Run `srun --time={{ borrowed }} --pty bash`, then `probe`, then `exit`.
