title: "Exam: an array and its report"
summary: Mend a pipeline of a job array and a job that depends on it. Each variant has other faults.
level: intermediate
minutes: 25
objectives:
  - Map an array's tasks to their inputs
  - Make a job wait for a whole array to succeed
panels: [files, jobs]
cluster: campus
on_site:
  takes: nodes
  min_nodes: 2
  needs:
    - that: site.cores >= 8 and site.memory_mb >= 16 * GB
      otherwise: it needs nodes with 8 cores and 16 GB
hide: [why, diagnosis, lint, what_if]

vary:
  array_fault: {one_of: [range, quotes, job_id, memory]}
  order_fault: {one_of: [missing, after, afterany, afternotok, one_task]}
  start: {one_of: [0, 1, 11, 101]}
  inputs: {between: [10, 16]}
  end: start + inputs - 1
  throttle: {between: [2, 7]}
  word: >-
    "'books/book-$SLURM_ARRAY_TASK_ID.txt'" if array_fault == 'quotes' else
    '"books/book-$SLURM_JOB_ID.txt"' if array_fault == 'job_id' else '"books/book-$SLURM_ARRAY_TASK_ID.txt"'
  dependency: >-
    '' if order_fault == 'missing' else ' --dependency=afterok:${counts}_' + text(start + 1)
    if order_fault == 'one_task' else ' --dependency=' + order_fault + ':$counts'

programs:
  count: {}
  report:
    declared:
      name: report
      summary: add up the counts of all the books
      seconds: 2 * minute
      inputs: [{path: "books/book-{{ item }}.txt.counts", each: "range({{ start }}, {{ end + 1 }})", made_by: count}]
      end_text: "report: done"

measures:
  counted: "[run for run in runs if run.program == 'count' and run.finished and run.job]"
  books: "['/book-' + text(n) + '.txt' for n in range(start, end + 1)]"
  array: >-
    last(job.submission for job in jobs if job.array_task != none and job.id in counted.job)
  tasks: "[job for job in jobs if job.submission == array]"
  own: "[run for run in counted if run.job in tasks.id]"
  whole: >-
    count(tasks) == inputs and count(own) == inputs and count(distinct(own.job)) == inputs
    and all(any(book in run.inputs[0] for run in own) for book in books)
  reported_in: "[run.job for run in runs if run.program == 'report' and run.finished]"

checks:
  - name: counted
    title: One array counted every book, with a task for each
    points: 3
    require:
      - {that: whole, otherwise: Your latest array has not done that.}
  - name: modest
    title: It kept to the limits on tasks and memory
    points: 3
    require:
      - that: count(distinct(job.throttle for job in jobs if job.throttle)) <= 2
        otherwise: You have tried more than two limits on the number of tasks.
      - that: whole and throttle in tasks.throttle and peak(tasks) <= throttle and max(tasks.memory) <= 2 * GB
        otherwise: No such array has counted every book yet.
  - name: report
    title: The report was queued in advance, to run only if every task succeeded
    points: 4
    require:
      - that: >-
          whole and any(
            job.id in reported_in and job.submit < min(tasks.end) and job.start >= max(tasks.end)
            and any(edge.type == 'afterok' and edge.job == array for edge in job.after)
            for job in jobs)
        otherwise: No such job has finished the report yet.
