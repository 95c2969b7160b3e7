title: GPUs
summary: Ask for the right kind of GPU, and only for as many as the program can use.
level: intermediate
minutes: 20
objectives:
  - Find a cluster's GPUs and their memory
  - Ask for one GPU of a given type
  - Choose the smallest card that does the work
panels: [jobs, files, nodes]
cluster: campus
on_site:
  takes: names
  min_nodes: 1
  needs:
    - that: site.small_gpu.type and site.large_gpu.type and site.large_gpu.memory_gb > site.small_gpu.memory_gb + 2
      otherwise: it needs two kinds of GPU, with different amounts of memory
    - that: count(site.large_gpu.nodes) >= 2
      otherwise: it needs two nodes with the largest kind of GPU
redraw_on_reset: true

vary:
  sizes: "[site.small_gpu.memory_gb + n for n in [-6, -5, -4, -3, -2, -1, 2, 5, 8, 11, 14]]"
  model_gb: {one_of: "[n for n in sizes if 0 < n < site.large_gpu.memory_gb]"}
  minutes: {between: [40, 70], step: 5}
  busy_hours: {between: [3, 5]}
  card: site.small_gpu.type if model_gb < site.small_gpu.memory_gb else site.large_gpu.type
  held: 3 if card == site.small_gpu.type else 4
  deadline: (0 if card == site.small_gpu.type else busy_hours * hour) + (minutes + 60) * minute

programs:
  train: {parameters: {gpu_mb: "{{ model_gb * GB }}", minutes: "{{ minutes }}"}}
# A job that names no type gets the wrong card: a large one is free only if a small one would do.
load:
  jobs:
    - {partition: "{{ site.gpu_partition }}", nodelist: "{{ site.large_gpu.nodes[0] }}",
       gpus: "{{ held }}", cpus_per_node: 16, limit: "{{ (busy_hours + 1) * hour }}", at: -1h}
    - {partition: "{{ site.gpu_partition }}", nodelist: "{{ site.large_gpu.nodes[1] }}",
       gpus: "{{ held }}", cpus_per_node: 12, limit: 90min, at: -1h}
    - {partition: "{{ site.gpu_partition }}", nodelist: "{{ site.large_gpu.nodes[1] }}",
       gpus: 4, cpus_per_node: 16, limit: "{{ (busy_hours - 0.5) * hour }}", at: -50min}

measures:
  trained: "[run for run in runs if run.program == 'train' and run.finished and run.job]"
  fitting: first(run for run in trained if run.gpus and run.gpu_type == card)
  others: "[run for run in runs if run.program == 'train' and run.gpus and run.gpu_type != card]"
  spares: >-
    [each for each in jobs if each.gpus and each.id != fitting.job and each.limit >= minutes * minute
     and each.submit < fitting.end and not each.end <= first(own.submit for own in jobs if own.id == fitting.job)]
  job: first(job for job in jobs if job.id == fitting.job)

checks:
  - name: card
    title: train finished on the smallest card that holds the model
    points: 2
    require:
      - {that: trained, otherwise: No job has run train to its end yet.}
      - that: any(trained.gpus)
        otherwise: It ran on a CPU. Being in the {{ site.gpu_partition }} partition does not get you a GPU.
      - that: fitting
        otherwise: It ran on the {{ last(run.gpu_type for run in trained if run.gpus) }}, but a smaller card would do.
      - that: not others
        otherwise: You also tried train on the {{ first(others).gpu_type }}. Reset, and choose by the cards' memory.
      - that: not spares
        otherwise: Job {{ first(spares).id }} was asking for a GPU as well. Reset, and submit only one.
    hints:
      - "`--gpus={{ site.small_gpu.type }}:1` or `--gpus={{ site.large_gpu.type }}:1` asks for one card of a type."
  - name: modest
    title: That job held one GPU and at most 8 CPUs
    require:
      - {that: job, otherwise: This is judged once train has finished on the right card.}
      - that: job.gpus == 1 and job.cpus <= 8
        otherwise: "It held GPUs: {{ job.gpus }}, CPUs: {{ job.cpus }}. Reset the lab to try again."
  - name: deadline
    title: The model was ready by {{ hms(9 * hour + deadline) }}
    require:
      - {that: job, otherwise: This is judged once train has finished on the right card.}
      - that: fitting.end <= deadline
        otherwise: It came {{ duration(fitting.end - deadline) }} late. Reset the lab to try again.
