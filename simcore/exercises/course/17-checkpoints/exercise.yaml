title: Node failure, checkpoints and requeue
summary: A node will die under a long job. Survive it, and weigh the cost of checkpoints against lost work.
level: advanced
minutes: 30
objectives:
  - Have a job requeued when a node fails
  - Resume a program from its checkpoint
  - Weigh the cost of checkpoints against the work that a failure loses
panels: [schedule, files, nodes, jobs]
cluster: campus
on_site:
  takes: nodes
  min_nodes: 5

vary:
  hours: {between: [18, 22]}
  dies_at: {between: [0.55, 0.8], step: 0.01}
  pause: {one_of: [0.5, 1, 4, 12, 20]}
  ideal: sqrt(pause * 60 * hours)
  # Enough for any interval from half to twice the ideal one, whenever the node dies.
  budget: ceil(40 * (hours + (2.5 * ideal + pause + 2) / 60)) / 10

programs:
  longsim: {parameters: {node_hours: "{{ 4 * hours }}", checkpoint_minutes: "{{ pause }}"}}
events:
  - do:
      kind: outcome
      outcome: node_failure
      students_only: true
      after: "{{ round(dies_at * hours * hour) }}"
      repair_minutes: 1440

measures:
  sims: "[run for run in runs if run.program == 'longsim']"
  done: first(run for run in sims if run.job and run.finished)
  job: first(job for job in jobs if job.id == done.job)
  lost: last(job for job in jobs if job.state == 'NODE_FAIL')
  survived: done and 'NODE_FAIL' in job.earlier_states
  every: done.options.checkpoint_every
  at_worst: 4 * (hours * (1 + pause / every) + every / 60)
  spent: sum(job.node_time for job in jobs if 'longsim' in job.programs) / hour

checks:
  - name: requeued
    title: One job lost a node, started again by itself and finished
    points: 2
    require:
      - that: done or not lost
        otherwise: >-
          Job {{ lost.id }} lost a node after {{ duration(lost.elapsed) }} and was not requeued.
          Reset the lab to try again.
      - {that: done, otherwise: No job has run longsim to its end yet. Skip ahead.}
      - that: survived
        otherwise: >-
          Job {{ job.id }} finished, but was never requeued after a node failure. Reset the lab, and
          let a single job on 4 nodes do all the work.
    hints:
      - "This cluster requeues a job only if its script has `#SBATCH --requeue`."
  - name: resumed
    title: It went on from a checkpoint, and kept the log of its first run
    points: 2
    require:
      - {that: survived, otherwise: This is judged once a requeued job has finished.}
      - {that: done.resumed_from > 0, otherwise: The second run started again from 0%. Reset to try again.}
      - {that: job.open_mode == 'append', otherwise: The job was submitted without --open-mode=append.}
    partial:
      - {when: survived and done.resumed_from > 0, points: 1}
    passed: It went on from {{ round(100 * done.resumed_from) }}%.
    hints:
      - longsim needs both `--checkpoint-every MINUTES` and `--resume`.
  - name: thrifty
    title: It would take at most {{ round(budget, 1) }} node-hours whenever the node died
    points: 2
    require:
      - {that: survived, otherwise: This is judged once a requeued job has finished.}
      - that: all(run.job for run in sims if run.checkpoints)
        otherwise: Part of the work was done on the login node. Reset to try again.
      - that: spent <= budget
        otherwise: >-
          Your jobs took {{ round(spent, 1) }} node-hours and wrote {{ sum(sims.checkpoints) }}
          checkpoints. An undisturbed run takes {{ 4 * hours }}. Reset to try again.
      - that: at_worst <= budget
        otherwise: >-
          You were lucky. Had the node died just before a checkpoint, the job would have taken
          {{ round(at_worst, 1) }} node-hours. Reset to try again.
    passed: It took {{ round(spent, 1) }} node-hours; an undisturbed run takes {{ 4 * hours }}.
    hints:
      - With a checkpoint every m minutes, the run is longer by {{ pause }}/m, and a failure loses up to m minutes.
      - The sum of the two losses is least where they are equal.
