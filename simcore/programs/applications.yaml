# The applications of the built-in course. An exercise overrides their `parameters`.
- name: myprogram
  summary: a parallel program that spreads its work over the nodes of its job
  parallel: nodes
  parameters: {serial_hours: 2, parallel_hours: 20}
  seconds: (serial_hours + parallel_hours / nodes) * hour
  start_text: "myprogram: starting on {{ nodes }} node{{ 's' if nodes > 1 else '' }}"
  end_text: "myprogram: finished successfully in {{ hms(elapsed) }}"

- name: amdahl
  summary: an MPI program with a serial part and a parallel part
  version: 0.3.1
  parallel: mpi
  parameters: {work_seconds: 30, parallel_proportion: 0.85}
  options:
    - {name: parallel-proportion, short: p, type: number, minimum: 0, maximum: 1,
       help: the share of the work that can be done in parallel}
    - {name: work-seconds, short: w, type: number, minimum: 0, help: seconds of work in all}
    - {name: terse, short: t, type: flag, help: print only a summary as JSON}
    - {name: exact, short: e, type: flag, help: no random jitter (there is none here)}
    - {name: jitter-proportion, short: j, type: number, default: 0, help: only 0 is simulated}
  seconds: work_seconds * (1 - parallel_proportion + parallel_proportion / workers)
  failures:
    - {when: jitter_proportion and not exact, message: "amdahl: jitter is not simulated", status: 2}
  start_text: |-
    {{ '' if terse else 'Doing ' + text(work_seconds) + ' seconds of work on ' + text(ranks)
      + (' processors' if ranks > 1 else ' processor') + ', of which '
      + text(100 * parallel_proportion) + '% can run in parallel.' }}
  rank_text: |-
    {{ '' if terse else '  Hello, World! I am process ' + text(rank) + ' of ' + text(ranks)
      + ' on ' + host + '.' }}
  progress:
    - when: terse
      every: work_seconds * (1 - parallel_proportion + parallel_proportion / workers)
      text: '{"nproc": {{ ranks }}, "parallel_proportion": {{ parallel_proportion }}, "execution_time": {{ elapsed:.3f }}}'
  end_text: |-
    {{ '' if terse else 'Total execution time (according to rank 0): ' + text(elapsed) + ' seconds' }}

- name: probe
  summary: report where it runs and what it was given
  seconds: 0
  memory_mb: 5
  end_text: |-
    host: {{ host }}
    job:  {{ job or 'none (this is not a job)' }}
    CPUs: {{ cpus }}
    GPUs: {{ gpus }}

- name: analyse
  summary: analyse a folder of samples
  version: "2.1"
  parameters: {minutes: 12, samples: [sample1.dat, sample2.dat, sample3.dat], result_kb: 200}
  operands:
    - {name: input, help: the folder of samples}
    - {name: output, default: results.csv, help: the file to write}
  variables:
    - {name: mode, variable: ANALYSE_MODE, default: "", help: which analysis to make}
  seconds: minutes * minute
  memory_mb: 600
  inputs:
    - {path: "{{ input }}/{{ item }}", each: samples}
  failures:
    - {when: not mode, message: "analyse: ANALYSE_MODE is not set", status: 2}
  start_text: "analyse: {{ len(samples) }} samples in {{ input }}, mode {{ mode }}"
  outputs:
    - {path: "{{ output }}", text: "mode,samples,checksum\n{{ mode }},{{ len(samples) }},{{ checksum }}", size_kb: result_kb}
  end_text: "analyse: wrote {{ output }}"

- name: assemble
  summary: assemble a genome, which takes a great deal of memory
  parameters: {minutes: 90, peak_mb: 18000}
  seconds: minutes * minute
  memory_mb: peak_mb
  memory_ramp: 0.6
  start_text: "assemble: building the graph"
  progress:
    - {every: minutes * minute / 10, text: "assemble: {{ percent:.0f }}% done"}
  outputs:
    - {path: assembly.fasta, text: ">contig_1 {{ checksum }}\nACGTTGCAAGGCTTAACCGGATATCGCGTA", size_kb: 900}
  end_text: "assemble: wrote assembly.fasta"

- name: smooth
  summary: smooth an image, with threads on one node
  parallel: threads
  parameters: {minutes: 120, parallel_share: 0.985}
  options:
    - {name: threads, short: t, type: integer, default: 1, minimum: 1, maximum: 1024,
       variable: OMP_NUM_THREADS, help: how many threads to start}
  threads: threads
  seconds: minutes * minute * (1 - parallel_share + parallel_share / workers)
  memory_mb: 400
  start_text: "smooth: {{ threads }} thread{{ 's' if threads > 1 else '' }} on {{ host }}"
  end_text: "smooth: finished in {{ hms(elapsed) }}"

- name: wave
  summary: solve a wave equation with MPI
  parallel: mpi
  parameters: {hours: 24, parallel_share: 0.998}
  seconds: hours * hour * (1 - parallel_share + parallel_share / workers)
  memory_mb: 30
  start_text: "wave: {{ ranks }} rank{{ 's' if ranks > 1 else '' }} on {{ nodes }} node{{ 's' if nodes > 1 else '' }}"
  end_text: "wave: finished in {{ hms(elapsed) }}"

- name: count
  summary: count the words of one file
  parameters: {minutes: 8, usual_mb: 800, heavy_mb: 5000, heavy: []}
  operands:
    - {name: input, help: the file to count}
  seconds: minutes * minute
  memory_mb: heavy_mb if any(name in input for name in heavy) else usual_mb
  memory_ramp: 0.5
  inputs:
    - {path: "{{ input }}"}
  outputs:
    - {path: "{{ input }}.counts", text: "{{ checksum }} {{ input }}"}
  start_text: "count: reading {{ input }}"
  end_text: "count: wrote {{ input }}.counts"

- name: prepare
  summary: prepare the input of every branch of the workflow
  parameters: {minutes: 20}
  seconds: minutes * minute
  outputs:
    - {path: prepared.dat, text: "prepared {{ checksum }}"}
  end_text: "prepare: wrote prepared.dat"

- name: simulate
  summary: simulate one branch of the workflow
  parameters: {minutes: [40, 55, 30], fails_once: 0}
  operands:
    - {name: branch, type: integer, minimum: 1, help: "the branch's number, from 1"}
  seconds: (minutes[branch - 1] or 0) * minute
  memory_mb: 500
  inputs:
    - {path: prepared.dat, made_by: prepare}
  failures:
    - {when: branch > len(minutes), message: "simulate: there is no branch {{ branch }}", status: 2}
    - {when: branch == fails_once, once: true, at: 0.4,
       message: "simulate: branch {{ branch }} lost its licence server; run it again"}
  outputs:
    - {path: "branch{{ branch }}.dat", text: "branch {{ branch }} {{ checksum }}"}
  end_text: "simulate: wrote branch{{ branch }}.dat"

- name: merge
  summary: merge the results of all branches
  parameters: {minutes: 10, branches: 3}
  seconds: minutes * minute
  inputs:
    - {path: "branch{{ item }}.dat", each: "range(1, branches + 1)", made_by: simulate}
  outputs:
    - {path: merged.dat, text: "{{ branches }} branches {{ checksum }}"}
  end_text: "merge: wrote merged.dat"

- name: cleanup
  summary: remove the temporary files of the workflow
  parameters: {minutes: 1}
  seconds: minutes * minute
  removes: [workflow.tmp]
  end_text: "cleanup: done"

- name: train
  summary: train a neural network on one GPU
  parallel: gpu
  parameters: {minutes: 45, gpu_mb: 12000, epochs: 10}
  seconds: minutes * minute
  memory_mb: 1500
  gpu_memory_mb: gpu_mb
  start_text: |-
    {{ 'train: using GPU 0 (' + gpu_type + ')' if gpus else 'train: warning: no GPU found, falling back to the CPU' }}
    train: the model needs {{ gpu_mb }} MiB
  progress:
    - {every: minutes * minute / epochs, text: "epoch {{ count }}/{{ epochs }}  loss {{ 2 / (count + 1):.3f }}"}
  outputs:
    - {path: model.pt, text: "model {{ checksum }}", size_kb: 4000}
  end_text: "train: wrote model.pt"

- name: longsim
  summary: a long simulation that can save its state and go on from it
  parallel: nodes
  parameters: {node_hours: 80, checkpoint_minutes: 3}
  options:
    - {name: checkpoint-every, short: c, type: number, default: 0, minimum: 0,
       help: minutes of computing between checkpoints; 0 for none}
    - {name: resume, short: r, type: flag, help: go on from longsim.ckpt if it exists}
  seconds: node_hours / nodes * hour
  checkpoint:
    path: longsim.ckpt
    every: checkpoint_every * minute
    cost: checkpoint_minutes * minute
    resume: resume
    on_signal: true
  start_text: "longsim: starting at {{ percent:.0f }}% on {{ nodes }} node{{ 's' if nodes > 1 else '' }}"
  progress:
    - {every: node_hours / nodes * hour / 20, text: "longsim: {{ percent:.0f }}% done"}
  end_text: "longsim: finished"

- name: process
  summary: process a stream of records, and log how it goes
  parameters: {minutes: 120, faulty: ""}
  operands:
    - {name: dataset, default: records, help: the name of the data set}
  seconds: minutes * minute
  start_text: "process: opened {{ dataset }}"
  progress:
    - {every: minute, when: dataset != faulty, text: "batch {{ count }}: 500 records written"}
    - {every: minute, when: dataset == faulty, stderr: true,
       text: "batch {{ count }}: ERROR: checksum mismatch, 0 records written"}
  end_text: "process: closed {{ dataset }}"
