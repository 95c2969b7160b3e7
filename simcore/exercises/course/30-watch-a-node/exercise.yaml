title: Look inside a running job
summary: Log in to your jobs' nodes, see what they really use, and give back what they do not.
level: beginner
minutes: 15
objectives:
  - Log in to a node on which you have a job
  - Read a job's use of CPUs in top, and of a GPU in nvidia-smi
  - Ask for the CPUs that a program really uses
panels: [jobs]
cluster: campus
on_site:
  takes: names
  min_nodes: 1
clock: manual
hide: [diagnosis]

vary:
  used: {between: [2, 6]}
  model_mb: {between: [3000, "min(30000, 900 * site.large_gpu.memory_gb)"], step: 500}

programs:
  align:
    path: /usr/local/bin/align
    declared:
      name: align
      summary: align sequences, on as many threads as it sees fit
      parallel: threads
      parameters: {wanted: "{{ used }}"}
      threads: wanted
      seconds: 4 * hour
      memory_mb: 400
      end_text: "align: finished"
  learn:
    path: /usr/local/bin/learn
    declared:
      name: learn
      summary: train a model on one GPU
      parallel: gpu
      parameters: {size: "{{ model_mb }}"}
      seconds: 4 * hour
      gpu_memory_mb: size
      end_text: "learn: finished"

questions:
  gpu: {prompt: "How many MiB of its GPU's memory does learn use?"}

measures:
  visited: "[job.name for job in jobs if job.id in cluster.logins.job]"
  again: last(job for job in jobs if not job.preset and 'align' in job.programs)

checks:
  - name: top
    title: You logged in to the node of align
    require:
      - {that: "'align' in visited", otherwise: You have not been on that job's node yet.}
    hints:
      - The node's name is in the last column of `squeue --me`.
  - name: gpu
    title: The GPU memory of learn
    require:
      - {that: "'learn' in visited", otherwise: Log in to that job's node.}
      - {that: answers.gpu != none, otherwise: Answer the question about the GPU.}
      - that: near(answers.gpu, model_mb, 100)
        otherwise: You answered {{ answers.gpu }}. Of the two numbers in MiB, the first is what is in use.
  - name: resized
    title: align runs with just the CPUs that it uses
    points: 2
    require:
      - {that: again, otherwise: Submit align.slurm again with another number of CPUs.}
      - that: again.cpus == used and count(job for job in jobs if not job.preset and 'align' in job.programs) <= 2
        otherwise: >-
          Your new job has {{ again.cpus }} CPUs. It needs one for each 100 in top's %CPU column. You have
          two tries, and Reset gives you new ones.
      - that: not any(job.preset and job.name == 'align' and job.state == 'RUNNING' for job in jobs)
        otherwise: The first job still holds its CPUs. Cancel it.
