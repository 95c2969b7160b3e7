title: "Ticket: I cannot submit"
summary: Act as a user to see the error that they did not quote, and grant what they lack and nothing more.
level: intermediate
minutes: 25
objectives:
  - Reproduce a user's problem with sudo -u
  - Tell apart the rights that an account, a QOS and a partition give
panels: [jobs]
cluster: slurm.conf
operator: true
hide: [rewind, what_if]
redraw_on_reset: true

vary:
  people: {one_of: [user01, user02, user03, user04, user05, user06, user07, user08], pick: 3}
  who: people[0]
  projects: {one_of: [climate, genomics, optics, plasma, robotics], pick: 2}
  project: projects[0]
  neighbour: projects[1]
  cause: {one_of: [account, qos, partition]}

users: ["{{ who }}"]
qos:
  - {name: normal, limits: {max_wall: 1d}}
  - {name: long, limits: {max_wall: 7d}}
  - {name: urgent, priority: 100}
accounts:
  - {name: class, qos: [normal]}
  - {name: "{{ project }}", qos: [normal, long]}
  - {name: "{{ neighbour }}", qos: [normal]}
associations:
  - {user: "{{ who }}", account: class}
  - {user: "{{ people[1] }}", account: "{{ project }}"}
  - {user: "{{ people[2] }}", account: "{{ neighbour }}"}
  - user: "{{ who }}"
    account: "{{ 'class' if cause == 'account' else project }}"
    qos: "{{ ['normal'] if cause == 'qos' else [] }}"

questions:
  cause: {prompt: "What turned the job away?", type: text, choices: [account, qos, partition], tries: 1}

measures:
  sent: last(job for job in cluster.jobs if job.user == who and job.name == 'train' and job.start != none)
  gpu: first(part for part in cluster.partitions if part.name == 'gpu')
  members: "[each for each in cluster.associations if each.user != 'root']"
  own: first(each for each in members if each.user == who and each.account == project)
  harm: >-
    'The partition gpu must be open to ' + project + ' and ' + neighbour + ', and to no other account.'
    if sorted(distinct(gpu.allow_accounts)) != sorted(projects)
    else 'Nobody was granted the QOS urgent.' if any('urgent' in each.qos for each in members)
    else 'Only ' + project + ' was granted the QOS long.' if any('long' in each.qos for each in members if each.account != project)
    else who + ' does not belong to ' + neighbour + '.' if any(each.user == who and each.account == neighbour for each in members)
    else who + ' has lost the QOS normal. With += you add to a list, and with = you replace it.' if own and 'normal' not in own.qos
    else ''

checks:
  - name: cause
    title: You found what turned the job away
    require:
      - {that: answers.cause != none, otherwise: "Answer with `answer cause WORD`."}
      - {that: answers.cause == cause, otherwise: It was something else. Reset the lab for a new ticket.}
    hints:
      - "Compare {{ who }} with {{ people[1] }}, who is in the same project."
  - name: runs
    title: "The job of {{ who }} runs as it was written, and nobody has gained other rights"
    points: 3
    require:
      - {that: sent, otherwise: "No job called train has started for {{ who }} yet."}
      - that: sent.account == project and sent.qos == 'long' and sent.partition == 'gpu'
        otherwise: "The job must keep its account, its QOS and its partition. The script is not at fault."
      - {that: not harm, otherwise: "{{ harm }}"}
    hints:
      - Grant the one thing that is missing, and then submit the script as the user.
      - AllowAccounts= replaces the partition's list, so name the accounts that are on it too.
