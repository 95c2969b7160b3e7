title: Tune an elastic pool to a budget
summary: As the operator, choose how long idle cloud nodes stay up, between the bill and the users' waiting.
level: advanced
minutes: 30
objectives:
  - Find a pattern of demand in the accounting records
  - Change slurm.conf and have Slurm read it
  - Weigh the cost of idle nodes against users' waiting
panels: [nodes, files, schedule]
cluster: slurm.conf
on_site: names
operator: true
clock: manual

vary:
  boot: {between: [6, 9]}
  gap: {between: [15, 50], step: 5}
  period: (10 + gap) * minute
  morning: {between: [20, 40], step: 10}
  afternoon: {between: [450, 510], step: 10}
  waves: "[(morning if n < 4 else afternoon) * minute + n % 4 * period for n in range(8)]"
  least: 2 * 6 * (4 * 10 + 3 * gap + gap) / 60
  budget: ceil(least + 2 * 6 * 15 / 60)
  patience: ceil(boot / 4 + 0.1)

load:
  jobs:
    - {at: "{{ waves[0] - day }}", count: 6, limit: 20min, run: 10min, partition: "{{ site.cloud_partition }}", user: ci, name: tests}
    - {at: "{{ waves[1] - day }}", count: 6, limit: 20min, run: 10min, partition: "{{ site.cloud_partition }}", user: ci, name: tests}
    - {at: "{{ waves[2] - day }}", count: 6, limit: 20min, run: 10min, partition: "{{ site.cloud_partition }}", user: ci, name: tests}
    - {at: "{{ waves[3] - day }}", count: 6, limit: 20min, run: 10min, partition: "{{ site.cloud_partition }}", user: ci, name: tests}
    - {at: "{{ waves[4] - day }}", count: 6, limit: 20min, run: 10min, partition: "{{ site.cloud_partition }}", user: ci, name: tests}
    - {at: "{{ waves[5] - day }}", count: 6, limit: 20min, run: 10min, partition: "{{ site.cloud_partition }}", user: ci, name: tests}
    - {at: "{{ waves[6] - day }}", count: 6, limit: 20min, run: 10min, partition: "{{ site.cloud_partition }}", user: ci, name: tests}
    - {at: "{{ waves[7] - day }}", count: 6, limit: 20min, run: 10min, partition: "{{ site.cloud_partition }}", user: ci, name: tests}
    - {at: "{{ waves[0] }}", count: 6, limit: 20min, run: 10min, partition: "{{ site.cloud_partition }}", user: ci, name: tests}
    - {at: "{{ waves[1] }}", count: 6, limit: 20min, run: 10min, partition: "{{ site.cloud_partition }}", user: ci, name: tests}
    - {at: "{{ waves[2] }}", count: 6, limit: 20min, run: 10min, partition: "{{ site.cloud_partition }}", user: ci, name: tests}
    - {at: "{{ waves[3] }}", count: 6, limit: 20min, run: 10min, partition: "{{ site.cloud_partition }}", user: ci, name: tests}
    - {at: "{{ waves[4] }}", count: 6, limit: 20min, run: 10min, partition: "{{ site.cloud_partition }}", user: ci, name: tests}
    - {at: "{{ waves[5] }}", count: 6, limit: 20min, run: 10min, partition: "{{ site.cloud_partition }}", user: ci, name: tests}
    - {at: "{{ waves[6] }}", count: 6, limit: 20min, run: 10min, partition: "{{ site.cloud_partition }}", user: ci, name: tests}
    - {at: "{{ waves[7] }}", count: 6, limit: 20min, run: 10min, partition: "{{ site.cloud_partition }}", user: ci, name: tests}
events:
  - {at: -1d, do: {kind: cloud, boot_time: "{{ boot * minute }}", price: 1}}

measures:
  tests: "[job for job in cluster.jobs if job.submit >= 0]"
  done: "[job for job in tests if job.state == 'COMPLETED' and not job.restarts and first(job.hosts) in site.cloud_nodes]"
  over: count(done) == 48 and cluster.nodes == 9
  wait: mean(job.start - job.submit for job in done)
  cloud: cluster.cloud

checks:
  - name: budget
    title: Today's 48 jobs ran in the cloud for at most {{ budget }} credits
    points: 2
    require:
      - {that: cluster.nodes == 9, otherwise: You have added nodes. Reset the lab to try again.}
      - that: cloud.cost <= budget
        otherwise: >-
          The cloud has cost {{ round(cloud.cost, 1) }} credits, and its nodes had a job for
          {{ round(100 * cloud.busy_time / cloud.up_time) }}% of that time. Reset the lab to try again.
      - that: over
        otherwise: "{{ count(done) }} jobs have finished there undisturbed, for {{ round(cloud.cost, 1) }} credits so far."
      - {that: cloud.up == 0, otherwise: "Nodes are still up, and paid for. Skip ahead."}
    passed: It cost {{ round(cloud.cost, 1) }} credits.
    hints:
      - After the last wave of the morning, six nodes idle for the whole SuspendTime.
  - name: waiting
    title: Within that budget, they waited at most {{ patience }} minutes on average
    points: 3
    require:
      - that: over and cloud.cost <= budget and cloud.up == 0
        otherwise: This is judged at the end of a day that kept to the budget.
      - that: wait <= patience * minute
        otherwise: >-
          They waited {{ duration(wait) }} on average, for {{ cloud.boots }} boots. Reset the lab to
          try again.
    passed: They waited {{ duration(wait) }} on average.
    hints:
      - A node should still be up when the next wave comes. How long is it from one wave's end to the next?
      - SuspendTime is in seconds, and counts only after `scontrol reconfigure`.
