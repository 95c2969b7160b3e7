title: Plan a maintenance window
summary: As the operator, reserve a rack for repairs as early as you can without harming a running job.
level: intermediate
minutes: 25
objectives:
  - Find when a set of nodes will be free
  - Reserve nodes for maintenance
  - Run a test job inside a reservation
panels: [schedule, nodes, jobs]
cluster: campus
on_site: nodes
operator: true
clock: manual

vary:
  low: {one_of: [1, 5, 9]}
  members: "[site.nodes[n - 1] for n in range(low, low + 4)]"
  rack: hostlist(members)
  others: "[site.nodes[n - 1] for n in range(1, 17) if n < low or n > low + 3]"
  length: {between: [90, 240], step: 30}
  clear: {between: [180, 420], step: 10}
  sooner: {between: [40, 120], step: 10}

load:
  jobs:
    - {at: -2h, nodes: 2, nodelist: "{{ join([members[0], members[1]], ',') }}", limit: "{{ (120 + sooner) * minute }}"}
    - {at: -3h, nodes: 2, nodelist: "{{ members[2] + ',' + others[0] }}", limit: "{{ (180 + clear) * minute }}"}
    - {at: -90min, nodelist: "{{ members[3] }}", limit: "{{ (60 + clear) * minute }}", run: 130min}
    - {at: -1h, nodes: 8, limit: 14h}
    - {at: -50min, nodes: 3, limit: 11h}
    - {at: -20min, nodes: 2, limit: 12h, name: long}
    - {at: -10min, count: 3, limit: 1h, name: short}

measures:
  window: last(each for each in cluster.reservations if 'MAINT' in each.flags)
  covers: window and sorted(window.nodes) == sorted(members) and count(cluster.reservations) == 1
  on_rack: "[job for job in cluster.jobs if any(host in members for host in job.hosts)]"
  in_the_way: >-
    [job for job in on_rack
     if job.start < window.start and (job.end or job.start + job.limit) > window.start]
  harmed: >-
    [job for job in cluster.jobs if job.restarts or job.state not in ['PENDING', 'RUNNING', 'COMPLETED']]
  tester: last(job for job in jobs if job.reservation == window.name and job.state in ['PENDING', 'RUNNING', 'COMPLETED'])

checks:
  - name: window
    title: "{{ rack }}, and no other node, is reserved for {{ length }} minutes of maintenance"
    require:
      - {that: window, otherwise: There is no reservation with Flags=MAINT.}
      - {that: count(cluster.reservations) == 1, otherwise: There is more than one reservation. Delete the others.}
      - {that: covers, otherwise: "It holds {{ count(window.nodes) }} nodes, from {{ first(window.nodes) }}."}
      - that: window.end - window.start == length * minute
        otherwise: It lasts {{ duration(window.end - window.start) }}.
  - name: timing
    title: It starts within 15 minutes of the earliest time that harms no job
    points: 3
    require:
      - {that: covers, otherwise: This is judged once the rack is reserved.}
      - that: not harmed
        otherwise: Job {{ first(harmed).id }} was stopped before its end. Reset the lab to try again.
      - that: not in_the_way and window.start >= clear * minute
        otherwise: A job that was running on the rack this morning has the right to go on past the start.
      - that: window.start <= (clear + 15) * minute
        otherwise: >-
          It starts {{ duration(window.start) }} after 09:00, and the rack could be clear sooner. If
          new jobs have started there by now, reset the lab.
      - that: not cluster.drained and not cluster.down
        otherwise: Some nodes are drained or down, and will idle for no reason. Resume them.
    hints:
      - "`squeue -w {{ rack }} -o '%i %N %e'` shows when each job on the rack must end."
      - Take the latest of those times. Jobs elsewhere do not matter.
  - name: tested
    title: A job of yours is queued to test the whole rack inside the window
    require:
      - {that: covers, otherwise: This is judged once the rack is reserved.}
      - {that: tester, otherwise: No job of yours asks for the reservation.}
      - {that: tester.nodes == 4, otherwise: "Job {{ tester.id }} asks for {{ tester.nodes }} of the 4 nodes."}
      - {that: tester.limit <= window.end - window.start, otherwise: "Job {{ tester.id }} asks for more time than the window has."}
    hints:
      - Only the users that a reservation names can run in it.
