title: "Ticket: a new project with limits"
summary: Turn an allocation committee's decision into an account, its members and its limits, and test it.
level: intermediate
minutes: 30
objectives:
  - Create an account in the right place of the tree, with its members
  - Tell a limit on a whole project from a limit on each job
  - Test a limit as one of the users
panels: [jobs]
cluster: campus
on_site: nothing
operator: true

vary:
  people: {one_of: [user01, user02, user03, user04, user05, user06, user07, user08], pick: 2}
  lead: people[0]
  member: people[1]
  project: {one_of: [aerosols, enzymes, glaciers, magnets, turbines]}
  faculty: {one_of: [science, engineering]}
  shares: {between: [10, 40], step: 5}
  cpus: {one_of: [32, 48, 64, 96]}
  hours: {one_of: [6, 8, 12, 18]}

users: ["{{ lead }}", "{{ member }}"]
qos:
  - {name: normal}
  - {name: high, priority: 100}
accounts:
  - {name: class, qos: [normal]}
  - {name: science, shares: 60, qos: [normal]}
  - {name: engineering, shares: 40, qos: [normal]}
  - {name: optics, parent: science, shares: 20}
  - {name: robotics, parent: engineering, shares: 20}
associations:
  - {user: "{{ member }}", account: optics}

measures:
  made: first(account for account in cluster.accounts if account.name == project)
  members: "[each for each in cluster.associations if each.account == project]"
  privileged: "[each for each in cluster.associations if 'high' in each.qos and each.user != 'root']"
  tests: "[job for job in cluster.jobs if job.account == project and job.user in people]"
  kept_back: >-
    [job for job in tests if job.start != job.submit and job.cpus <= cpus < job.cpus +
    sum(other.cpus for other in tests if other.start <= job.submit and not other.end <= job.submit)]

checks:
  - name: account
    title: "{{ project }} is an account under {{ faculty }}, with {{ shares }} shares"
    require:
      - {that: made, otherwise: "There is no account {{ project }} yet."}
      - {that: made.parent == faculty, otherwise: "Its parent is {{ made.parent }}."}
      - {that: made.shares == shares, otherwise: "Its Fairshare is {{ made.shares }}."}
    hints:
      - "To mend an account, type sacctmgr modify account {{ project }} set KEY=VALUE."
  - name: members
    title: "Both users are members, and only {{ lead }} may use the QOS high"
    points: 2
    require:
      - {that: sorted(members.user) == sorted(people), otherwise: "The members must be {{ lead }} and {{ member }}, and nobody else."}
      - that: any(each.is_default for each in cluster.associations if each.user == member and each.account == 'optics')
        otherwise: "The default account of {{ member }} must stay optics."
      - that: privileged.user == [lead] and privileged.account == [project]
        otherwise: "The QOS high is for {{ lead }} alone, and only in {{ project }}."
      - {that: "all('normal' in each.qos for each in members)", otherwise: Both members need the QOS normal too.}
    hints:
      - QOS+=high adds to a user's list. QOS=high would replace it.
  - name: limits
    title: "The project has {{ cpus }} CPUs in all, and {{ hours }} hours for a job"
    points: 2
    require:
      - {that: made, otherwise: "There is no account {{ project }} yet."}
      - {that: made.limits.group_tres.cpu == cpus, otherwise: "The account does not limit all its jobs together to {{ cpus }} CPUs."}
      - {that: made.limits.max_wall == hours * hour, otherwise: "The account does not limit a job to {{ hours }} hours."}
    hints:
      - A limit that starts with Grp counts all jobs together.
      - A bare number in MaxWall is minutes.
  - name: tested
    title: The limit on CPUs holds back a member's job
    require:
      - {that: tests, otherwise: "No member has submitted a job to {{ project }}."}
      - {that: kept_back, otherwise: "No job has had to wait because it would take the project past {{ cpus }} CPUs."}
      - {that: made.limits.group_tres.cpu == cpus, otherwise: "Something other than the project's limit holds the job back."}
    hints:
      - Submit two jobs that each fit the limit, but not together.
