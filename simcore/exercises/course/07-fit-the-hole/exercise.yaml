title: Fit the hole
summary: Idle nodes may already be promised to someone. Find the widest job that starts at once.
level: intermediate
minutes: 25
objectives:
  - Explain why a job waits while nodes are idle
  - Read the scheduler's plan from squeue
  - Shape a job so that it is backfilled
panels: [schedule, files, jobs]
cluster: classic
on_site: nodes
clock: manual
hide: [why]

vary:
  parallel_hours: {between: [16, 24]}
  idle: {between: [9, 13]}
  widest: {between: [4, 7]}
  first_hours: {between: [2.5, 3.5], step: 0.25}
  second_hours: {between: [4.5, 6.5], step: 0.5}
  third_hours: {between: [8, 12]}
keep_if:
  - 2 + parallel_hours / idle > first_hours + 0.1
  - 2 + parallel_hours / widest < first_hours + second_hours - 0.5

programs:
  myprogram: {parameters: {parallel_hours: "{{ parallel_hours }}"}}
load:
  jobs:
    - {nodes: "{{ 32 - idle }}", limit: "{{ first_hours * hour }}"}
    - {nodes: "{{ 32 - widest }}", limit: "{{ second_hours * hour }}"}
    - {nodes: 32, limit: "{{ third_hours * hour }}"}
    - {nodes: 20, limit: 15h}

measures:
  result: min(run.end for run in runs if run.program == 'myprogram' and run.finished and run.job)
  finished_in: "[run.job for run in runs if run.program == 'myprogram' and run.end == result]"
  done: first(job for job in jobs if result and job.id in finished_in)
  needed: (2 + parallel_hours / done.nodes) * hour
  planned: count(jobs) <= 5 and done.min_nodes == done.max_nodes
  left_over: >-
    [job for job in jobs if job.id != done.id and job.submit < result and not job.end <= result]

checks:
  - name: cancelled
    title: You cancelled a job that was stuck in the queue
    require:
      - that: any(job.cancelled_by_student and job.start == none for job in jobs)
        otherwise: Submit the 16-node job, see that it waits, and cancel it.
  - name: widest
    title: myprogram started at once, as wide as it could be
    points: 3
    require:
      - {that: done, otherwise: No job has run myprogram to its end yet.}
      - that: done.start < minute
        otherwise: >-
          Your job of {{ done.nodes }} nodes started {{ duration(done.start) }} into the exercise.
          Reset the lab to try again.
      - that: planned
        otherwise: Find the size from the queue. Reset the lab, and submit at most five jobs, each of one size.
      - that: done.nodes == widest
        otherwise: Your job of {{ done.nodes }} nodes started at once, but a wider one could have.
      - that: done.limit <= needed + 30 * minute
        otherwise: It needed {{ duration(needed) }}. Reset the lab, and ask for at most 30 minutes more.
    partial:
      - {when: done.start < minute and planned, points: 1}
    hints:
      - Of the idle nodes, how many will the next job in the queue take when it starts?
      - The nodes that it leaves are free until the 32-node job starts. Your limit must end by then.
  - name: tidy
    title: No trial job was left in the queue
    require:
      - {that: done.end != none, otherwise: This is judged once myprogram has finished.}
      - that: not left_over
        otherwise: "Still queued when myprogram finished: job {{ left_over.id }}."
