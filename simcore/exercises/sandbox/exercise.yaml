title: Sandbox
summary: A cluster of your own, to try anything. Nothing here is graded.
cluster: campus
on_site: whole
injections: [burst, steady_load, reservation, wall, node_failure, random_failures, outcome, drain,
             resume, prolog, epilog, blocks, cloud, reclaim]
programs:
  myprogram: {}
  amdahl: {path: bin/amdahl}  # last on the PATH, so that one which a student installs comes first
  assemble: {path: /usr/local/bin/assemble}
  longsim: {path: /usr/local/bin/longsim}
  probe: {path: /usr/local/bin/probe}
  smooth: {path: /usr/local/bin/smooth}
  train: {path: /usr/local/bin/train}
  wave: {path: /usr/local/bin/wave}
load:
  models:
    - {percent: 70, lasts: 30d}
