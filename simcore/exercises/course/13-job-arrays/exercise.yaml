title: Job arrays
summary: Run one script for many inputs, then rerun only those that failed.
level: intermediate
minutes: 25
objectives:
  - Run one script on many inputs as a job array
  - Limit how many tasks run at once
  - Find the failed tasks and run only those again
panels: [jobs, files, schedule]
cluster: campus
on_site:
  takes: nodes
  min_nodes: 4
  needs:
    - that: site.cores >= 4 and site.memory_mb >= 12 * GB
      otherwise: it needs nodes with 4 cores and 12 GB
    - that: site.memory_mb >= 1.5 * GB * site.cores
      otherwise: it needs nodes with 1.5 GB for each core
injections: [burst, wall]

vary:
  inputs: {between: [20, 40]}
  heavy_count: {between: [2, 3]}
  heavy: {one_of: "range(1, inputs + 1)", pick: heavy_count}
  throttle: {between: [4, 8]}

programs:
  count: {parameters: {heavy: "{{ ['book-' + text(n) + '.txt' for n in heavy] }}"}}
load:
  models:
    - {percent: 50, lasts: 2d}

measures:
  tasks: "[job for job in jobs if job.array_task != none]"
  counted: "[run for run in runs if run.program == 'count' and run.finished]"
  books: "['/book-' + text(n) + '.txt' for n in range(1, inputs + 1)]"
  read: "[run.inputs[0] for run in counted]"
  tally: "[count(path for path in read if book in path) for book in books]"
  undone: "[n + 1 for n in range(inputs) if tally[n] == 0]"
  repeated: "[n + 1 for n in range(inputs) if tally[n] > 1]"
  task_ids: tasks.id
  large: "[job for job in tasks if job.memory > 2 * GB and job.start != none]"
  submissions: count(distinct(jobs.submission))

checks:
  - name: once
    title: Each of the {{ inputs }} books was counted exactly once, by an array task of its own
    points: 2
    require:
      - {that: counted, otherwise: No book has been counted yet.}
      - {that: not repeated, otherwise: "Counted more than once: book {{ repeated }}. Reset to try again."}
      - that: count(distinct(run.job for run in counted if run.job in task_ids)) == count(counted)
        otherwise: Some books were not counted by an array task of their own. Reset to try again.
      - {that: not undone, otherwise: "Books not yet counted: {{ count(undone) }}."}
    hints:
      - Use `$SLURM_ARRAY_TASK_ID` in the name of the input.
      - "`sacct -X --state=OOM -S today -E now` lists the tasks that failed. Rerun those with `--mem=6G`."
  - name: throttle
    title: The array ran {{ throttle }} tasks at a time
    require:
      - {that: tasks and not undone, otherwise: This is judged once every book has been counted.}
      - {that: peak(tasks) <= throttle, otherwise: "{{ peak(tasks) }} tasks ran at the same time."}
      - that: peak(tasks) == throttle or throttle in tasks.throttle
        otherwise: It ran only {{ peak(tasks) }} at a time, which is slower than you were allowed.
    hints:
      - End the range with `%{{ throttle }}`, and let the first array finish before the second.
  - name: memory
    title: Only the books that failed got more memory, and at most 16 GB
    require:
      - {that: tasks and not undone, otherwise: This is judged once every book has been counted.}
      - that: count(large) <= 2 * heavy_count
        otherwise: "{{ count(large) }} tasks held more than the usual 2 GB. Reset, and rerun only those that fail."
      - that: all(job.memory <= 16 * GB for job in large)
        otherwise: A task held {{ max(large.memory) / GB }} GB. Reset to try again.
  - name: submissions
    title: It took at most three submissions
    require:
      - {that: not undone, otherwise: This is judged once every book has been counted.}
      - {that: submissions <= 3, otherwise: "You submitted {{ submissions }} times."}
