title: The queue and turnaround
summary: Turnaround is waiting plus running. Predict it for two jobs that cannot run together.
level: beginner
minutes: 15
objectives:
  - Split a job's turnaround into waiting and running
  - Predict when a queued job will start and end
panels: [jobs, files]
cluster: classic
on_site: nodes
clock: manual
hide: [schedule, why]
redraw_on_reset: true

vary:
  parallel_hours: {between: [16, 24]}
  first_nodes: {between: [22, 28]}
  second_nodes: {between: [33 - first_nodes, 14]}
  first_time: (2 + parallel_hours / first_nodes) * hour
  second_time: (2 + parallel_hours / second_nodes) * hour

programs:
  myprogram: {parameters: {parallel_hours: "{{ parallel_hours }}"}}

questions:
  first:
    prompt: What will the turnaround of the {{ first_nodes }}-node job be? Write it as 3h15m or 3:15:00.
    type: duration
    prediction: true
  second:
    prompt: What will the turnaround of the {{ second_nodes }}-node job be?
    type: duration
    prediction: true

measures:
  finished_in: "[run.job for run in runs if run.program == 'myprogram' and run.finished]"
  done: "[job for job in jobs if job.id in finished_in and job.end != none]"
  wide: first(job for job in done if job.nodes == first_nodes)
  narrow: first(job for job in done if job.nodes == second_nodes)
  in_turn: narrow.submit < wide.start + minute and narrow.start >= wide.end
  queued: in_turn and near(wide.end - wide.submit, first_time, 2 * minute) and near(narrow.end - wide.end, second_time, 2 * minute)

checks:
  - name: waited
    title: The second job waited for the first
    require:
      - that: wide and narrow
        otherwise: >-
          Submit myprogram on {{ first_nodes }} nodes and on {{ second_nodes }}, predict, and then
          skip until both have finished.
      - that: in_turn
        otherwise: Submit the {{ first_nodes }}-node job first, and the other before the clock moves.
      - that: queued
        otherwise: Something other than myprogram held a job up. Reset, and submit batch.slurm as it is.
    passed: It waited {{ duration(narrow.start - narrow.submit) }}.
  - name: first
    title: You predicted the first turnaround to within 2 minutes
    require:
      - {that: answers.first != none, otherwise: Make your prediction before you move the clock.}
      - {that: queued, otherwise: This is judged once both jobs have finished.}
      - that: near(answers.first, wide.end - wide.submit, 2 * minute)
        otherwise: You predicted {{ duration(answers.first) }}; it was {{ duration(wide.end - wide.submit) }}.
    hints:
      - It does not wait, so its turnaround is its run time. A tenth of an hour is 6 minutes.
  - name: second
    title: You predicted the second turnaround to within 2 minutes
    points: 2
    require:
      - {that: answers.second != none, otherwise: Make your prediction before you move the clock.}
      - {that: queued, otherwise: This is judged once both jobs have finished.}
      - that: near(answers.second, narrow.end - narrow.submit, 2 * minute)
        otherwise: >-
          You predicted {{ duration(answers.second) }}. It waited
          {{ duration(narrow.start - narrow.submit) }} and ran for {{ duration(narrow.elapsed) }}.
    hints:
      - It starts when the first job really ends, which is before that job's limit.
