title: "Exam: a stuck queue"
summary: As the operator, get a user's job started without breaking the site's rules. Each variant has other causes.
level: intermediate
minutes: 20
objectives:
  - Find what keeps a job pending while nodes are idle
  - Change no more than is needed
panels: [jobs, nodes]
cluster: slurm.conf
on_site: nothing
operator: true
hide: [why, diagnosis, lint, what_if, rewind]

vary:
  faults: {one_of: [drained, reserved, closed, max_time, max_nodes], pick: 2}
  order: {one_of: "['node0' + text(n) for n in range(1, 9)]", pick: 4}
  broken: order[0]
  tickets: {one_of: "range(4100, 4900)", pick: 2}
  days: {between: [2, 6]}

load:
  jobs:
    - {at: -2h, nodes: 1, limit: "{{ days * day + hour }}", user: user01, name: marathon}
    - {at: -1h, nodes: 7, limit: "{{ days * day }}", run: 20h, user: user02, name: climate}
events:
  - {at: -9h, do: {kind: drain, nodes: "{{ broken }}", reason: "ticket {{ tickets[0] }}"}}
  - at: -8h
    do:
      kind: drain
      nodes: "{{ order[1] }}"
      reason: "ticket {{ tickets[1] }}"
      minutes: "{{ none if 'drained' in faults else 60 }}"
  - at: -7h
    do:
      kind: reservation
      nodes: "{{ order[2] }},{{ order[3] }}"
      starts_in_minutes: 1
      minutes: "{{ 7 * 24 * 60 if 'reserved' in faults else 60 }}"

measures:
  wanted: first(job for job in cluster.jobs if job.name == 'climate')
  too_long: first(job for job in cluster.jobs if job.name == 'marathon')
  started: wanted.start != none and wanted.start < 6 * hour and count(wanted.hosts) == 7 and wanted.limit == days * day

checks:
  - name: started
    title: The job climate has started, as it was submitted
    points: 2
    require:
      - {that: started, otherwise: It has not.}
  - name: node
    title: The node that is under repair stayed out of service
    points: 4
    require:
      - {that: started, otherwise: This is judged once the job has started.}
      - that: broken in cluster.drained and not any(broken in each.nodes for each in cluster.orders if each.state == 'RESUME')
        otherwise: It was put back in service.
  - name: rule
    title: The partition's rule holds
    points: 4
    require:
      - {that: started, otherwise: This is judged once the job has started.}
      - that: all(each.max_time == days * day and not each.max_nodes < 8 for each in cluster.partitions)
        otherwise: The limits are not those of the rule.
      - that: too_long.state == 'PENDING' and too_long.start == none and too_long.limit > days * day
        otherwise: A job that breaks the rule has started, or you changed it.
