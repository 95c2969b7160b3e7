title: A workflow with dependencies
summary: Hand the scheduler a whole graph of jobs at once, and recover when one of them fails.
level: intermediate
minutes: 30
objectives:
  - Chain jobs with dependencies
  - Choose between afterok and afterany
  - Recover a workflow after one stage has failed
panels: [graph, files, jobs]
cluster: campus
on_site:
  takes: nodes
  min_nodes: 4
  needs:
    - that: site.cores >= 4 and site.memory_mb >= 8 * GB
      otherwise: it needs nodes with 4 cores and 8 GB
injections: [burst, steady_load, wall]

vary:
  branches: {between: [3, 5]}
  lengths: {one_of: "range(25, 65, 5)", pick: branches}
  failing: {between: [1, branches]}

programs:
  prepare: {}
  simulate: {parameters: {minutes: "{{ lengths }}", fails_once: "{{ failing }}"}}
  merge: {parameters: {branches: "{{ branches }}"}}
  cleanup: {}
load:
  models:
    - {percent: 60, lasts: 2d}

measures:
  simulated: "[run for run in runs if run.program == 'simulate' and run.job]"
  root: first(job for job in jobs if 'prepare' in job.programs)
  early: "[job for job in jobs if job.submit < root.end]"
  limbs: "[job for job in early if 'simulate' in job.programs]"
  loose: >-
    [job.id for job in limbs
     if not any(edge.type == 'afterok' and edge.job == root.id for edge in job.after)]
  chained: "[job.id for job in limbs if any(edge.job != root.id for edge in job.after)]"
  joins: >-
    [job for job in early if limbs and all(
       any(edge.type == 'afterok' and edge.job in [limb.id, limb.submission] for edge in job.after)
       for limb in limbs)]
  tidiers: >-
    [job for job in early if 'cleanup' in job.programs
     and any(edge.type == 'afterany' and edge.job in joins.id for edge in job.after)]
  merged: any(run.program == 'merge' and run.finished and run.job for run in runs)
  successes: "[run.options.branch for run in simulated if run.finished]"

checks:
  - name: fan_out
    title: Every branch was queued in advance, waiting only for prepare
    points: 2
    require:
      - {that: root.end != none, otherwise: This is judged once prepare has run and the branches have started.}
      - that: >-
          count(limbs) >= branches
          and count(distinct(run.options.branch for run in simulated if run.job in limbs.id)) == branches
        otherwise: >-
          Of the {{ branches }} branches, {{ count(limbs) }} were submitted before prepare ended and
          have started since.
      - {that: not chained, otherwise: "Job {{ chained }} also waits for something other than prepare."}
      - {that: not loose, otherwise: "Job {{ loose }} has no afterok dependency on prepare."}
    hints:
      - "`id=$(sbatch --parsable ...)` keeps a job's id, for `--dependency=afterok:$id`."
  - name: fan_in
    title: merge was queued after all the branches, and cleanup after merge whatever happens
    points: 2
    require:
      - that: count(limbs) >= branches and joins
        otherwise: No job submitted before prepare ended waits for every branch with afterok.
      - that: tidiers
        otherwise: No job that was queued in advance with afterany on the merge job has run cleanup yet.
    hints:
      - "Several ids are joined by colons: `--dependency=afterok:11:12:13`."
  - name: recovered
    title: merge succeeded, with only the failed branch run again
    points: 2
    require:
      - {that: merged, otherwise: merge has not finished yet.}
      - that: count(successes) == branches and count(run for run in runs if run.program == 'prepare' and run.job) == 1
        otherwise: Work that had already succeeded was done again. Reset the lab to try again.
      - that: count(distinct(run.job for run in simulated if run.options.branch == failing)) > 1
        otherwise: The branch was retried inside its own job. Reset, let that job fail, and recover from it.
      - that: "'PENDING' not in jobs.state"
        otherwise: Job {{ first(job.id for job in jobs if job.state == 'PENDING') }} is still queued.
    hints:
      - A job whose reason is DependencyNeverSatisfied stays queued until you cancel it.
      - Submit the failed branch again, and a new merge that depends on it.
