title: "Ticket: why is my job pending?"
summary: Two users' jobs wait although nodes are idle. Read each reason, and mend no more than you must.
level: intermediate
minutes: 25
objectives:
  - Read why another user's job is pending
  - Choose between changing the job, the user's limits and the cluster
panels: [jobs, nodes]
cluster: campus
on_site: nothing
operator: true
hide: [why, rewind, what_if]
redraw_on_reset: true

vary:
  people: {one_of: [user01, user02, user03, user04, user05, user06, user07, user08], pick: 3}
  causes: {one_of: [hold, time, limit, node], pick: 2}
  hours: {one_of: [20, 26, 30, 36]}
  most_jobs: {one_of: [4, 6, 8, 10]}
  number: {between: [1, 16]}
  broken: "'node' + pad(number, 2)"

users: ["{{ people[0] }}", "{{ people[1] }}", "{{ people[2] }}"]
associations:
  - {user: "{{ people[0] }}", account: class, limits: {max_jobs: "{{ 0 if causes[0] == 'limit' else most_jobs }}"}}
  - {user: "{{ people[1] }}", account: class, limits: {max_jobs: "{{ 0 if causes[1] == 'limit' else most_jobs }}"}}
  - {user: "{{ people[2] }}", account: class, limits: {max_jobs: "{{ most_jobs }}"}}
events:
  - {at: -3h, do: {kind: drain, nodes: "{{ broken }}", reason: waiting for a new fan}}

questions:
  first: {prompt: "Which reason does Slurm give for job 1? Its first word is enough.", type: text}
  second: {prompt: "Which reason does Slurm give for job 2?", type: text}

measures:
  reasons: >-
    ['jobheldadmin' if cause == 'hold' else 'partitiontimelimit' if cause == 'time'
    else 'assocmaxjobslimit' if cause == 'limit' else 'reqnodenotavail' for cause in causes]
  one: first(job for job in cluster.jobs if job.id == 1)
  two: first(job for job in cluster.jobs if job.id == 2)
  bystander: first(job for job in cluster.jobs if job.id == 3)
  batch: first(part for part in cluster.partitions if part.name == 'batch')
  harm: >-
    'You changed the time limit of the whole partition.' if batch.max_time != 2 * day
    else broken + ' has no fan, and had to stay drained.' if any(order.state == 'RESUME' and broken in order.nodes for order in cluster.orders)
    else 'The owner of job 3 holds it on purpose. It was not yours to touch.' if not bystander.held
    else 'Every user may run ' + text(most_jobs) + ' jobs at once, no more and no fewer.'
    if any(each.limits.max_jobs not in [0, most_jobs] for each in cluster.associations if each.user in people)
    else ''

checks:
  - name: reasons
    title: You found the reason for each job
    require:
      - {that: answers.first and answers.second, otherwise: "Answer with `answer first REASON` and `answer second REASON`."}
      - {that: "first(words(answers.first)) in [reasons[0], reasons[0] + ',']", otherwise: That is not what Slurm says of job 1.}
      - {that: "first(words(answers.second)) in [reasons[1], reasons[1] + ',']", otherwise: That is not what Slurm says of job 2.}
    hints:
      - The reason is in the last column of squeue, and after Reason= in scontrol show job.
  - name: one
    title: Job 1 has started, within the site's rules
    points: 2
    require:
      - {that: not harm, otherwise: "{{ harm }}"}
      - {that: not one.cancelled_by_student, otherwise: You cancelled the job. Reset the lab for new tickets.}
      - {that: one.start != none, otherwise: Job 1 is still pending.}
      - {that: hours * hour <= one.limit <= 2 * day, otherwise: "The job needs {{ hours }} hours, and may have two days at most."}
    hints:
      - Find its reason in the table of step 2.
      - A change to one job is scontrol update JobId=1 KEY=VALUE.
  - name: two
    title: Job 2 has started, within the site's rules
    points: 2
    require:
      - {that: not harm, otherwise: "{{ harm }}"}
      - {that: not two.cancelled_by_student, otherwise: You cancelled the job. Reset the lab for new tickets.}
      - {that: two.start != none, otherwise: Job 2 is still pending.}
      - {that: hours * hour <= two.limit <= 2 * day, otherwise: "The job needs {{ hours }} hours, and may have two days at most."}
    hints:
      - The two jobs wait for different reasons.
