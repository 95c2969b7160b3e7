title: "Ticket: nodes for a class"
summary: Reserve nodes for a course that meets again and again, so that its jobs start at once on a full cluster.
level: intermediate
minutes: 20
objectives:
  - Create a repeating reservation for an account
  - Let jobs use a reservation without naming it
panels: [schedule, nodes]
cluster: slurm.conf
operator: true

vary:
  course: {one_of: [astro101, chem210, geo330, phys240]}
  pupil: {one_of: [user01, user02, user03, user04]}
  size: {between: [2, 4]}
  starts: {between: [13, 16]}
  minutes: {one_of: [60, 90, 120]}
  repeat: {one_of: [WEEKLY, WEEKDAY]}
  period: 7 * day if repeat == 'WEEKLY' else day

users: ["{{ pupil }}"]
accounts:
  - {name: "{{ course }}"}
associations:
  - {user: "{{ pupil }}", account: "{{ course }}"}
load:
  jobs:
    - {at: -20min, count: 24, nodes: 2, limit: 3h, user: user09, name: climate}

measures:
  booked: last(each for each in cluster.reservations if course in each.accounts)
  standing: "[each for each in cluster.reservations if each.end > now]"
  batch: first(part for part in cluster.partitions if part.name == 'batch')
  tried: >-
    [job for job in cluster.jobs if job.user == pupil and job.start != none and job.start >= (starts - 9) * hour
    and (job.start - (starts - 9) * hour) % period < minutes * minute]

checks:
  - name: booked
    title: "{{ size }} nodes are kept for {{ course }} whenever it meets"
    points: 3
    require:
      - {that: booked, otherwise: "No reservation is for the account {{ course }} yet."}
      - {that: "booked.accounts == [course] and not booked.users", otherwise: It must be for that account alone.}
      - {that: count(standing) == 1, otherwise: One reservation is enough. Delete the others.}
      - {that: count(booked.nodes) == size, otherwise: "It has {{ count(booked.nodes) }} nodes."}
      - {that: all(node in batch.nodes for node in booked.nodes), otherwise: It has nodes that are not in the partition batch.}
      - {that: (booked.start - (starts - 9) * hour) % period == 0, otherwise: It does not start when the class does.}
      - {that: booked.start <= now + period, otherwise: It misses the next class.}
      - {that: booked.end - booked.start == minutes * minute, otherwise: "It lasts {{ duration(booked.end - booked.start) }}."}
      - {that: repeat in booked.flags, otherwise: It does not come again when the class does.}
      - {that: "'MAGNETIC' in booked.flags", otherwise: The students would have to name it in every job.}
    hints:
      - Two flags are needed. One makes it come again, and one spares the students an option.
      - To start again, type scontrol delete ReservationName=NAME.
  - name: tried
    title: "A job of {{ pupil }} ran on those nodes during a class"
    points: 2
    require:
      - {that: not any(job.cancelled_by_student or job.held for job in cluster.jobs if job.user != pupil), otherwise: "You stopped another user's job. Reset the lab."}
      - {that: booked, otherwise: Create the reservation first.}
      - {that: tried, otherwise: "No job of {{ pupil }} has started during a class."}
      - {that: "any(job.hosts[0] in booked.nodes for job in tried)", otherwise: It did not run on the reserved nodes.}
    hints:
      - A job must fit into what is left of the reservation, so give it a short time limit.
