title: Sandbox
summary: A cluster of your own, to try anything. Nothing here is graded.
cluster: campus
injections: [burst, steady_load, reservation, node_failure, wall]
programs:
  myprogram: {}
load:
  models:
    - {percent: 70, lasts: 30d}
