title: Fair share and priority
summary: Past use, age and QOS decide who goes first, and urgency has a price.
level: intermediate
minutes: 25
objectives:
  - Read usage and priority from sshare and sprio
  - Predict which of two jobs starts first
  - Decide when a costlier QOS is worth its price
panels: [jobs, files]
cluster: campus
on_site: nodes
clock: manual
hide: [schedule, why]
redraw_on_reset: true

vary:
  names: {one_of: [optics, genomics], pick: 2}
  light: names[0]
  heavy: names[1]
  light_hours: {between: [2000, 6000], step: 50}
  heavy_hours: {between: [12000, 30000], step: 50}
  minutes: {between: [40, 55], step: 5}
  deadline: 2 * hour
  scenes: {between: [3, 7]}
  budget: round((scenes + 2.5) * minutes / 60, 1)

accounts: [{name: genomics}, {name: optics}, {name: class, shares: 50}]
associations:
  - {user: "{{ user }}", account: genomics, past_usage: "{{ (light_hours if light == 'genomics' else heavy_hours) * hour }}"}
  - {user: "{{ user }}", account: optics, past_usage: "{{ (light_hours if light == 'optics' else heavy_hours) * hour }}"}
qos:
  - {name: normal}
  - {name: high, priority: 100, usage_factor: 2, description: first in the queue at twice the price}

programs:
  render:
    declared:
      name: render
      summary: render a scene, on every core of one node
      parallel: nodes
      operands: [{name: scene, help: urgent or routine}]
      seconds: "{{ minutes * minute }}"
      end_text: "render: the {{ scene }} scene is done"
load:
  jobs:
    - {nodes: 15, limit: 2d, at: -1h, user: user01}
    - {limit: 2h, at: -1h, user: user02}
    - {limit: 1h, at: -30min, count: 6, user: user03}

questions:
  usage: {prompt: "How many CPU-hours has the busier of your two accounts used so far?", prediction: true}
  first:
    prompt: Of two equal jobs, one in each account, whose will start first?
    type: text
    choices: [genomics, optics]
    prediction: true

measures:
  rendered: "[run for run in runs if run.program == 'render' and run.finished]"
  whole: "[job for job in jobs if job.partition == site.partition and job.cpus == site.cores and job.id in rendered.job]"
  urgent: first(run for run in rendered if run.options.scene == 'urgent' and run.job in whole.id)
  routine: "[job for job in whole if any(run.job == job.id and run.options.scene == 'routine' for run in rendered)]"
  twins: "[min(job.start for job in routine if job.account == name and job.submit < minute) for name in names]"
  billed: sum(job.elapsed * job.cpus / site.cores * (2 if job.qos == 'high' else 1) for job in jobs) / hour

checks:
  - name: prediction
    title: You predicted which account goes first
    points: 2
    require:
      - that: answers.first != none and answers.usage != none
        otherwise: Answer both questions before you move the clock.
      - that: twins[0] != none and twins[1] != none
        otherwise: This is judged once a routine job from each account, submitted at the start, has finished.
      - that: near(answers.usage, heavy_hours, 0.02 * heavy_hours)
        otherwise: You answered {{ answers.usage }} CPU-hours. RawUsage is in CPU-seconds.
      - that: answers.first == light
        otherwise: "{{ light }} has used less, so it has the higher fair-share priority."
    hints:
      - In `sshare`, the account with less RawUsage has the higher FairShare.
  - name: urgent
    title: The urgent scene was done by {{ hms(9 * hour + deadline) }}
    points: 2
    require:
      - {that: urgent, otherwise: "No whole-node job in the partition {{ site.partition }} has rendered the urgent scene yet."}
      - that: urgent.end <= deadline
        otherwise: It came {{ duration(urgent.end - deadline) }} late. Reset the lab to try again.
    hints:
      - "`--qos=high` takes a job to the front of the queue."
  - name: budget
    title: All {{ scenes + 1 }} scenes cost at most {{ budget }} node-hours
    points: 2
    require:
      - that: urgent and count(routine) >= scenes
        otherwise: "Routine scenes done: {{ count(routine) }} of {{ scenes }}. The urgent one counts too."
      - that: billed <= budget
        otherwise: You were billed {{ round(billed, 2) }} node-hours. Time in the high QOS counts twice.
