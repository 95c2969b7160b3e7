title: "Ticket: one user has the whole cluster"
summary: Find who holds what everybody waits for, and set a limit that shares it out without killing a job.
level: intermediate
minutes: 25
objectives:
  - Add up what each user holds, and find the resource that has run out
  - Limit every user through a QOS
  - Relieve a queue without losing anyone's work
panels: [schedule, jobs]
cluster: slurm.conf
operator: true
hide: [why, rewind, what_if]
redraw_on_reset: true

vary:
  people: {one_of: [user01, user02, user03, user04, user05, user06, user07, user08], pick: 3}
  hog: people[0]
  busy: people[1]
  writer: people[2]
  scarce: {one_of: [cpu, gpu]}
  eighths: {one_of: [3, 4, 5]}
  percent: eighths * 12.5
  most: eighths * (16 if scarce == 'cpu' else 2)

qos:
  - {name: normal}
load:
  jobs:
    - {at: -50min, count: 12, limit: 12h, cpus_per_node: 1, user: "{{ busy }}", name: sweep}
    - at: -40min
      count: 48
      limit: 2h
      cpus_per_node: "{{ 16 if scarce == 'cpu' else 2 }}"
      gpus: "{{ 0 if scarce == 'cpu' else 2 }}"
      user: "{{ hog }}"
      name: scan
    - at: -30min
      limit: 3h
      cpus_per_node: "{{ 16 if scarce == 'cpu' else 2 }}"
      gpus: "{{ 0 if scarce == 'cpu' else 1 }}"
      user: "{{ writer }}"
      name: thesis

questions:
  user: {prompt: "Who holds most of what the job thesis waits for?", type: text, tries: 1}

measures:
  per_user: first(each for each in cluster.qos if each.name == 'normal').limits.max_tres_per_user
  limit: per_user.cpu if scarce == 'cpu' else per_user.gpu
  other_limit: per_user.gpu if scarce == 'cpu' else per_user.cpu
  thesis: first(job for job in cluster.jobs if job.name == 'thesis')
  hurt: >-
    [job for job in cluster.jobs if job.held or job.restarts or job.state not in ['PENDING', 'RUNNING', 'COMPLETED']
    or job.name == 'scan' and job.limit < 2 * hour]

checks:
  - name: user
    title: You found who holds the cluster
    require:
      - {that: answers.user != none, otherwise: "Answer with `answer user NAME`."}
      - {that: answers.user == hog, otherwise: "{{ answers.user }} holds little of it. Reset the lab for a new ticket."}
    hints:
      - The user with the most running jobs need not hold the most.
  - name: limit
    title: "No user may hold more than {{ percent }}% of what has run out"
    points: 2
    require:
      - {that: limit != none, otherwise: The QOS normal has no limit for each user on the resource that has run out.}
      - {that: limit == most, otherwise: "{{ limit }} is not {{ percent }}% of what the cluster has."}
      - {that: other_limit == none, otherwise: Limit only the resource that has run out. A value of -1 clears a limit.}
    hints:
      - Are there idle CPUs? If there are, the job waits for something else.
      - A limit on one user's association would leave the next user free to do the same.
  - name: relief
    title: The job thesis has started, and nobody has lost a job
    points: 2
    require:
      - {that: not hurt, otherwise: "Job {{ first(hurt).id }} of {{ first(hurt).user }} was stopped, held or cut short."}
      - {that: limit == most, otherwise: Set the limit first.}
      - {that: thesis.start != none, otherwise: It is still pending. Move the clock on until some running jobs end.}
      - that: any(job.start == none or job.start > thesis.start for job in cluster.jobs if job.user == hog)
        otherwise: It started only after all the jobs in front of it. Reset the lab, and set the limit sooner.
    hints:
      - A new limit does not stop running jobs. It works when they end.
