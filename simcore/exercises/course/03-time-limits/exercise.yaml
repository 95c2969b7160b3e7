title: Time limits are enforced
summary: Choose nodes and time for a job, and learn to recognise one that ran out of time.
level: beginner
minutes: 20
objectives:
  - Write a time limit in Slurm's formats
  - Work out a limit from a program's run time
  - Recognise a job that ran out of time
panels: [schedule, files, jobs]
cluster: classic
on_site: nodes
injections: [burst, steady_load, reservation, wall]

vary:
  parallel_hours: {between: [16, 24]}
  first_nodes: {between: [3, 5]}
  second_nodes: {between: [6, 10]}
  needed: (2 + parallel_hours / first_nodes) * hour

programs:
  myprogram: {parameters: {parallel_hours: "{{ parallel_hours }}"}}

questions:
  killed:
    prompt: At what time of day was the second job killed? Write it as 14:05:00.
    type: duration

measures:
  tried: count(job for job in jobs if 'myprogram' in job.programs or job.state == 'PENDING')
  ran: "[job for job in jobs if 'myprogram' in job.programs]"
  finished_in: "[run.job for run in runs if run.program == 'myprogram' and run.finished]"
  done: "[job for job in ran if job.id in finished_in and job.nodes == first_nodes]"
  timed_out: >-
    [job for job in ran
     if job.state == 'TIMEOUT' and job.nodes == second_nodes and job.id not in finished_in]

checks:
  - name: finished
    title: myprogram finished on {{ first_nodes }} nodes, with a sensible limit
    points: 2
    require:
      - that: tried <= 6
        otherwise: You submitted {{ tried }} jobs. Reset the lab, and work out the limit first.
      - that: any(job.nodes == first_nodes for job in ran)
        otherwise: No job has started myprogram on {{ first_nodes }} nodes yet.
      - that: done
        otherwise: >-
          Your last such job has a limit of
          {{ duration(last(job.limit for job in ran if job.nodes == first_nodes)) }} and is
          {{ last(job.state for job in ran if job.nodes == first_nodes) }}.
      - that: min(done.limit) <= 1.25 * needed
        otherwise: >-
          It needed {{ duration(needed) }} and you asked for
          {{ duration(min(done.limit)) or 'unlimited time' }}. Ask for at most a quarter more.
    partial:
      - {when: done and tried <= 6, points: 1}
    hints:
      - It needs 2 + {{ parallel_hours }}/{{ first_nodes }} hours.
      - "`--time=7:00` is seven minutes. Seven hours is `--time=7:00:00`."
  - name: timeout
    title: myprogram ran out of time on {{ second_nodes }} nodes
    require:
      - that: timed_out
        otherwise: No job of myprogram on {{ second_nodes }} nodes has ended as TIMEOUT yet.
    passed: Job {{ last(timed_out).id }} was stopped after {{ duration(last(timed_out).elapsed) }}.
  - name: killed
    title: You found when it was killed
    require:
      - {that: timed_out and answers.killed != none, otherwise: "Let it time out, then answer."}
      - that: any(near(answers.killed, (9 * hour + job.end) % day, minute) for job in timed_out)
        otherwise: You answered {{ hms(answers.killed) }}, which is not when that job ended.
    hints:
      - The last line of its output file says, and so does `sacct -X -o jobid,state,end`.
