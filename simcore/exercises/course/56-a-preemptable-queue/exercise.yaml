title: "Ticket: lend out idle nodes"
summary: Add a partition whose jobs borrow a group's idle nodes, and give way when the owners need them.
level: advanced
minutes: 30
objectives:
  - Turn on preemption by partition in slurm.conf
  - Choose what happens to a preempted job, and how much warning it gets
  - Prove a change by acting as both kinds of user
panels: [schedule, jobs]
cluster: slurm.conf
operator: true

vary:
  people: {one_of: [user01, user02, user03, user04, user05, user06], pick: 2}
  owner: people[0]
  guest: people[1]
  group: {one_of: [climate, genomics, optics, plasma]}
  size: {between: [2, 4]}
  tier: {one_of: [5, 10, 20]}
  hours: {one_of: [4, 8, 12]}
  grace: {one_of: [1, 2, 5]}
  mode: {one_of: [REQUEUE, CANCEL]}

users: ["{{ owner }}", "{{ guest }}"]
accounts:
  - {name: "{{ group }}"}
associations:
  - {user: "{{ owner }}", account: "{{ group }}"}
  - {user: "{{ guest }}", account: class}
load:
  jobs:
    - {at: -1h, count: 8, nodes: 2, limit: 20h, user: user09, name: lattice}

commands:
  reread: scontrol reconfigure && scontrol show config | grep -q preempt/partition_prio && sinfo -h -p scavenger -o %R

measures:
  lent: first(part for part in cluster.partitions if part.name == 'scavenger')
  theirs: first(part for part in cluster.partitions if part.name == group)
  ousted: >-
    [job for job in cluster.jobs if job.user == guest and job.partition == 'scavenger'
    and 'PREEMPTED' in job.earlier_states + [job.state]]

checks:
  - name: partition
    title: The partition scavenger is as it was agreed
    points: 3
    require:
      - {that: lent, otherwise: There is no partition scavenger yet.}
      - that: theirs.allow_accounts == [group] and count(theirs.nodes) == size
        otherwise: "The partition {{ group }} must keep its nodes, and stay closed to others."
      - {that: lent.nodes == theirs.nodes, otherwise: "It must have the nodes of {{ group }}, and no others."}
      - {that: not lent.default, otherwise: "It must not be the default, since users have to choose the risk."}
      - {that: not lent.allow_accounts, otherwise: It must be open to every account.}
      - {that: lent.priority_tier < theirs.priority_tier, otherwise: "Its PriorityTier must be below that of {{ group }}."}
      - {that: lent.max_time == hours * hour, otherwise: "Its jobs may ask for {{ hours }} hours."}
      - {that: lent.preempt_mode == mode, otherwise: "Its PreemptMode is {{ lent.preempt_mode }}."}
      - {that: lent.grace_time == grace * minute, otherwise: "Its GraceTime is {{ duration(lent.grace_time) }}."}
      - {that: reread.output == 'scavenger', otherwise: "slurm.conf must have the partition and the PreemptType, or the next restart loses them."}
    hints:
      - GraceTime is in seconds.
      - Slurm reads the file only when you type scontrol reconfigure.
  - name: preempted
    title: "A job of {{ owner }} took the nodes back from {{ guest }}"
    points: 2
    require:
      - {that: ousted, otherwise: "No job of {{ guest }} has been preempted in scavenger yet."}
      - that: any(job.user == owner and job.partition == group and job.start != none for job in cluster.jobs)
        otherwise: "No job of {{ owner }} has started in {{ group }} yet."
    hints:
      - Nothing is preempted while there is room for both jobs. Let each ask for all the nodes, with --exclusive.
      - The owner's job starts when the grace time is over.
