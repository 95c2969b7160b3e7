title: Ask for the time you need
summary: A padded time limit loses the chance to backfill, and the loss comes all at once.
level: intermediate
minutes: 20
objectives:
  - Explain how a padded time limit delays a job
  - Ask when a job would start with sbatch --test-only
panels: [schedule, files, jobs]
cluster: classic
on_site: nodes
clock: manual
hide: [why]

vary:
  parallel_hours: {between: [16, 24]}
  run_minutes: 120 + 60 * parallel_hours / 16
  gap_minutes: {between: [ceil(run_minutes) + 15, 290]}
  first_minutes: {between: [560, 640]}
  soonest: (first_minutes - gap_minutes + run_minutes) * minute

programs:
  myprogram: {parameters: {parallel_hours: "{{ parallel_hours }}"}}
load:
  jobs:
    - {nodes: 16, limit: "{{ first_minutes * minute }}"}
    - {nodes: 16, limit: "{{ (first_minutes - gap_minutes) * minute }}"}
    - {nodes: 32, limit: 480min}
    - {nodes: 16, limit: 3007min}

questions:
  longest:
    prompt: What is the longest time limit with which the job still starts early? Write it as 3:45:00.
    type: duration

measures:
  finished_in: "[run.job for run in runs if run.program == 'myprogram' and run.finished]"
  wide: "[job for job in jobs if job.nodes == 16]"
  done: first(job for job in wide if job.id in finished_in and job.end != none)

checks:
  - name: early
    title: myprogram ran on 16 nodes and ended within 5 minutes of the soonest possible time
    points: 2
    require:
      - {that: wide, otherwise: You have not submitted a 16-node job since the last reset.}
      - that: done or last(wide).state != 'TIMEOUT'
        otherwise: A limit of {{ duration(last(wide).limit) }} was too short. Reset and ask for enough.
      - {that: done, otherwise: "myprogram has not finished yet: skip ahead."}
      - that: done.end <= soonest + 5 * minute
        otherwise: >-
          With a limit of {{ duration(done.limit) or 'for ever' }} it waited
          {{ duration(done.start - done.submit) }} and ended after {{ duration(done.end) }}. Reset
          the lab and ask for less.
    passed: It ended after {{ duration(done.end) }}.
    hints:
      - On 16 nodes it needs {{ duration(run_minutes * minute) }}. Ask for a few minutes more.
  - name: longest
    title: You found the longest limit that still starts early
    points: 2
    require:
      - {that: answers.longest != none, otherwise: Answer the question about the longest limit.}
      - that: near(answers.longest, gap_minutes * minute, minute)
        otherwise: You answered {{ hms(answers.longest) }}, which is not the length of the gap.
    hints:
      - The gap opens when the shorter running job ends, and closes when the 32-node job starts.
      - "`sbatch --test-only --time=...` shows the start that a limit would get. Look for the jump."
