title: "Exam: a failed job"
summary: Find out why a job failed, and finish it with a request that fits. Each variant has another cause.
level: beginner
minutes: 20
objectives:
  - Diagnose a failed job from its output and its accounting
  - Size a request from a measurement
panels: [files, jobs]
cluster: campus
on_site:
  takes: nodes
  min_nodes: 1
  needs:
    - that: site.memory_mb >= 64 * GB
      otherwise: it needs nodes with 64 GB
hide: [why, diagnosis, lint, what_if, rewind]

vary:
  cause: {one_of: [memory, time, input, permission, variable]}
  peak_mb: {between: [5 * GB, 28 * GB], step: 100}
  minutes: {between: [40, 200]}
  numbers: {one_of: "range(100, 1000)", pick: 3}
  reads: "'reads/sample_' + text(numbers[0]) + '.fq'"
  genome: {one_of: [barley, maize, millet, rice, sorghum, wheat]}
  asked_mb: peak_mb // 2 if cause == 'memory' else 60 * GB
  asked_minutes: minutes // 2 if cause == 'time' else 12 * 60

programs:
  align:
    declared:
      name: align
      summary: align reads to a genome
      operands: [{name: input, help: the file of reads}]
      variables: [{name: target, variable: ALIGN_GENOME, default: "", help: the genome's name}]
      seconds: "{{ minutes * minute }}"
      memory_mb: "{{ peak_mb }}"
      memory_ramp: 0.8
      inputs: [{path: "{{ input }}"}]
      failures: [{when: not target, message: "align: no genome was chosen", status: 2}]
      start_text: "align: reading {{ input }}"
      end_text: "align: done"

questions:
  cause:
    prompt: What made the first job fail?
    type: text
    choices: [memory, time, input, permission, variable]
    tries: 1
  peak: {prompt: "How much memory does align use at its peak, in GB?", tries: 2}

measures:
  tried: count(job for job in jobs if not job.preset and ('align' in job.programs or job.state == 'PENDING'))
  finished_in: >-
    [run.job for run in runs if run.program == 'align' and run.finished
     and reads in run.inputs[0] and run.options.target == genome]
  done: "[job for job in jobs if job.id in finished_in and tried <= 6]"

checks:
  - name: finished
    title: A job finished the alignment
    points: 3
    require:
      - {that: tried <= 6, otherwise: You have submitted more than six jobs.}
      - {that: done, otherwise: No job has finished it yet.}
  - name: cause
    title: You named the cause
    points: 2
    require:
      - {that: done and answers.cause, otherwise: This is judged once you have answered and the alignment has finished.}
      - {that: answers.cause == cause, otherwise: That was not the cause.}
  - name: peak
    title: You measured the peak memory to within 5%
    points: 1
    require:
      - {that: done and answers.peak != none, otherwise: This is judged once you have answered and the alignment has finished.}
      - {that: "near(answers.peak * GB, peak_mb, 0.05 * peak_mb)", otherwise: That is not what it used.}
  - name: snug
    title: A run finished with at most 1.5 times the memory and time that it used
    points: 4
    require:
      - that: any(job.memory <= 1.5 * peak_mb and job.limit <= 1.5 * minutes * minute for job in done)
        otherwise: No finished run has kept to both.
    partial:
      - {when: any(job.memory <= 1.5 * peak_mb or job.limit <= 1.5 * minutes * minute for job in done), points: 1}
