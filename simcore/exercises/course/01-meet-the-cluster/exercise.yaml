title: Meet the cluster
summary: Tell the login node from the compute nodes, and run your first command on one.
level: beginner
minutes: 15
objectives:
  - Tell the login node from the compute nodes
  - Read the size and state of the nodes from sinfo
  - Run a command on a compute node with srun
panels: []
cluster: slurm.conf
on_site:
  takes: nodes
  min_nodes: 8
  needs:
    - that: site.cores >= 2 and site.memory_mb >= 9 * GB
      otherwise: it needs nodes with 2 cores and 9 GB
clock: manual
hide: [map]

vary:
  cores: {one_of: "[site.cores] if site.is_twin else [8, 12, 20, 24, 28, 32, 36, 40, 48]"}
  memory_gb: {one_of: "[round(site.memory_mb / GB)] if site.is_twin else [16, 24, 32, 48, 96, 128, 192, 256]"}
  order: {one_of: "range(1, 9)", pick: 8}
  idle: {between: [1, 5]}
  busy: "[site.nodes[order[n] - 1] for n in range(1, 8 - idle)]"

load:
  jobs:
    - {nodelist: "{{ busy[0] }}", cpus_per_node: "{{ cores // 2 }}", memory_mb: 4096, limit: 20h, at: -35min}
    - nodelist: "{{ join((node for node in busy if node != busy[0]), ',') }}"
      nodes: "{{ count(busy) - 1 }}"
      memory_mb: 8192
      limit: 24h
      at: -12min

questions:
  cores: {prompt: "How many CPU cores does one compute node have?"}
  memory: {prompt: "How much memory does one compute node have, in GB (1 GB is 1024 MB)?"}
  idle: {prompt: "How many compute nodes were idle when you arrived?", tries: 2}

checks:
  - name: cores
    title: The cores of a compute node
    require:
      - {that: answers.cores != none, otherwise: Answer the question about cores.}
      - that: answers.cores == cores
        otherwise: You answered {{ answers.cores }}. Did you measure a compute node, or {{ site.login }}?
    hints:
      - "`nproc` describes the machine on which it runs. `srun` runs a command somewhere else."
      - Read the CPUS column of `sinfo -N -l`.
  - name: memory
    title: The memory of a compute node
    require:
      - {that: answers.memory != none, otherwise: Answer the question about memory.}
      - that: near(answers.memory, memory_gb, 0.03 * memory_gb)
        otherwise: You answered {{ answers.memory }} GB. Check the node and the unit.
    hints:
      - "`sinfo -o \"%n %m\"` gives each node's memory in MB. Divide by 1024."
  - name: idle
    title: The idle nodes
    require:
      - {that: answers.idle != none, otherwise: Answer the question about idle nodes.}
      - that: answers.idle == idle
        otherwise: You answered {{ answers.idle }}. A node that is drained or partly used is not idle.
    hints:
      - In `sinfo`, read NODES in the row whose STATE is `idle`.
  - name: hostname
    title: A job ran hostname on a compute node
    require:
      - that: any(run.program == 'hostname' and run.job for run in runs)
        otherwise: No job of yours has run hostname yet.
    passed: It ran on {{ first(run.host for run in runs if run.program == 'hostname' and run.job) }}.
    hints:
      - Put `srun` in front of the command.
