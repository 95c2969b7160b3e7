title: Out of memory, then right-sized
summary: Diagnose a killed job from its accounting, then size the next request from a measurement.
level: beginner
minutes: 20
objectives:
  - Recognise a job that ran out of memory
  - Measure a job's memory with seff and sacct
  - Ask for memory and time with a sensible margin
panels: [jobs, files]
cluster: campus
on_site:
  takes: nodes
  min_nodes: 4
  needs:
    - that: site.memory_mb >= 100 * GB
      otherwise: it needs nodes with 100 GB
injections: [burst, steady_load, reservation, wall]

vary:
  peak_mb: {between: [6 * GB, 40 * GB], step: 100}
  minutes: {between: [40, 150]}
  number: {between: [10, 99]}
  job_name: "'strain-' + text(number)"

programs:
  assemble: {parameters: {peak_mb: "{{ peak_mb }}", minutes: "{{ minutes }}"}}
load:
  models:
    - {percent: 50, lasts: 3d}

questions:
  peak: {prompt: "How much memory does assemble use at its peak, in GB?"}

measures:
  tried: count(job for job in jobs if 'assemble' in job.programs or job.state == 'PENDING')
  killed: "[run for run in runs if run.program == 'assemble' and run.job and run.result == 'out_of_memory']"
  finished_in: "[run.job for run in runs if run.program == 'assemble' and run.finished]"
  done: "[job for job in jobs if job.id in finished_in]"
  snug: "[job for job in done if job.memory <= 1.5 * peak_mb]"

checks:
  - name: killed
    title: You saw assemble run out of memory
    require:
      - {that: killed, otherwise: Submit the script as it is and skip ahead.}
    passed: Job {{ first(killed).job }} was killed after {{ duration(first(killed).elapsed) }}.
  - name: peak
    title: You measured its peak memory to within 5%
    points: 2
    require:
      - {that: done, otherwise: Only a run that finishes shows the true peak.}
      - {that: answers.peak != none, otherwise: Answer the question about peak memory.}
      - that: near(answers.peak * GB, peak_mb, 0.05 * peak_mb)
        otherwise: You answered {{ answers.peak }} GB, which is not what job {{ last(done).id }} used.
    hints:
      - Read "Memory Utilized" in `seff JOBID`, for a job that finished.
  - name: snug
    title: A run finished with at most 1.5 times the memory and time that it used
    points: 2
    require:
      - {that: done, otherwise: No run of assemble has finished yet.}
      - that: tried <= 7
        otherwise: You submitted {{ tried }} jobs. Reset the lab, and size the request from one measurement.
      - that: snug
        otherwise: Your closest request was {{ min(done.memory) / GB }} GB, over 1.5 times what it used.
      - that: min(snug.limit) <= 1.5 * minutes * minute
        otherwise: >-
          The memory is right, but it asked for {{ duration(min(snug.limit)) }} and ran for
          {{ duration(last(snug).elapsed) }}.
      - that: any(job.name == job_name and job.limit <= 1.5 * minutes * minute for job in snug)
        otherwise: The request is right. Submit it again under the name {{ job_name }}.
    partial:
      - {when: snug and tried <= 7, points: 1}
    hints:
      - Take what the generous job used and add about a fifth, to both `--mem` and `--time`.
