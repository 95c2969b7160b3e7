title: Amdahl's law
summary: Measure the speed-up of a parallel program, and stop adding cores when they stop paying.
level: beginner
minutes: 30
objectives:
  - Start an MPI program on several tasks
  - Measure speed-up and efficiency
  - Choose a job size that does not waste cores
panels: [runs, files, jobs]
cluster: workshop
on_site:
  takes: nodes
  min_nodes: 1
  needs:
    - that: site.cores >= 8 and site.memory_mb >= 4 * GB
      otherwise: it needs nodes with 8 cores and 4 GB
injections: [burst, wall]

vary:
  work: {between: [24, 60]}
  share: {between: [0.8, 0.95], step: 0.01}
  sizes: "[1, 2, 4, 8]"
  efficient: max(n for n in sizes if 1 / (n * (1 - share) + share) >= 0.6)
keep_if:
  - abs(1 / (8 * (1 - share) + share) - 0.6) > 0.02

programs:
  amdahl:
    path: /usr/local/bin/amdahl
    parameters: {work_seconds: "{{ work }}", parallel_proportion: "{{ share }}"}

questions:
  speedup2: {prompt: "What is the speed-up on 2 tasks?"}
  speedup4: {prompt: "What is the speed-up on 4 tasks?"}
  speedup8: {prompt: "What is the speed-up on 8 tasks?"}
  efficient:
    prompt: What is the largest of these task counts that is at least 60% efficient?
    type: text
    choices: ["1", "2", "4", "8"]
    tries: 1

measures:
  done: >-
    [run for run in runs if run.program == 'amdahl' and run.finished and run.job
     and run.options.work_seconds == work and run.options.parallel_proportion == share]
  proper: >-
    [run for run in done
     if run.copies == 1 and run.ranks <= run.cpus
     and run.elapsed <= 1.1 * work * (1 - share + share / run.ranks)
     and any(job.id == run.job and job.tasks >= run.ranks for job in jobs)]
  missing: "[n for n in sizes if n not in proper.ranks]"
  times: "[last(run.elapsed for run in proper if run.ranks == n) for n in sizes]"
  given: "[1, answers.speedup2, answers.speedup4, answers.speedup8]"
  off: >-
    [sizes[n] for n in range(1, 4)
     if not near(given[n], times[0] / times[n], 0.03 * times[0] / times[n])]

checks:
  - name: runs
    title: amdahl ran undisturbed as 1, 2, 4 and 8 ranks, each with its own task
    points: 2
    require:
      - that: not missing
        otherwise: >-
          Missing a run with this many ranks: {{ missing }}.
          {{ 'The last run had ' + text(last(done).ranks) + '.' if done else '' }}
    hints:
      - "`--ntasks` only reserves the cores. `mpiexec` or `srun` starts a rank on each."
  - name: speedups
    title: Your speed-ups are within 3% of your own runs
    points: 2
    require:
      - {that: not missing and count(given) == count(sorted(given)), otherwise: "Make the four runs, then answer."}
      - {that: not off, otherwise: "Look again at the speed-up on this many tasks: {{ off }}."}
    hints:
      - Divide the time on 1 task by the time on n, using the times that amdahl prints.
  - name: efficient
    title: You found the largest count that is at least 60% efficient
    require:
      - {that: not missing and not off, otherwise: This is judged once your speed-ups are right.}
      - {that: answers.efficient != none, otherwise: "Answer the last question. You have one try."}
      - that: answers.efficient == text(efficient)
        otherwise: On 8 tasks your efficiency was {{ round(100 * times[0] / times[3] / 8) }}%.
    hints:
      - Efficiency is the speed-up divided by the number of tasks.
