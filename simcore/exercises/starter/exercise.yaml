title: A first exercise
summary: Run a program on a given number of nodes, with enough time.
cluster: classic
injections: [burst, wall]

# Each student gets their own values.
vary:
  nodes: {between: [2, 8]}
  needed: (2 + 20 / nodes) * hour

programs:
  myprogram: {}
load:
  jobs:
    - {nodes: 28, limit: 2h}

measures:
  done: last(run for run in runs if run.program == 'myprogram' and run.job and run.finished)

checks:
  - name: finished
    title: myprogram finished on {{ nodes }} nodes
    points: 2
    require:
      - that: done
        otherwise: No job has run myprogram to its end yet.
      - that: done.nodes == nodes
        otherwise: It ran on {{ done.nodes }} nodes.
    hints:
      - It needs {{ duration(needed) }}.
