title: "Ticket: a sick node"
summary: Log in to nodes and read their logs, to take a faulty one out and put a mended one back.
level: intermediate
minutes: 30
objectives:
  - Read a node's kernel messages and its slurmd log
  - Tell a hardware fault from harmless noise
  - Return a node to service only when its fault has gone
panels: [nodes, jobs]
cluster: campus
operator: true
hide: [rewind, what_if]
redraw_on_reset: true

vary:
  numbers: {one_of: "range(1, 17)", pick: 6}
  hosts: "[site.nodes[number - 1] for number in numbers]"
  bad: hosts[0]
  mended: hosts[4]
  unmended: hosts[5]
  suspects: "[hosts[0], hosts[1], hosts[2], hosts[3]]"
  who: {one_of: [user01, user02, user03, user04]}
  fault: {one_of: [memory, disk, network]}
  symptom: >-
    'EDAC MC0: 1 UE memory read error on CPU_SrcID#0_MC#0_Chan#1_DIMM#0' if fault == 'memory'
    else 'I/O error, dev sda, sector 48211968 op 0x1:(WRITE)' if fault == 'disk'
    else 'mlx5_core 0000:3b:00.0 ib0: Link down'
  sequel: >-
    'Memory failure: 0x3f2a1c: Sending SIGBUS to cfd:20417 due to hardware memory corruption' if fault == 'memory'
    else 'XFS (sda3): metadata I/O error, error 5' if fault == 'disk'
    else 'mlx5_core 0000:3b:00.0 ib0: transmit queue 0 timed out'

load:
  jobs:
    - {at: -3h, limit: 8h, nodes: 4, nodelist: "{{ join(suspects, ',') }}", user: "{{ who }}", name: cfd}
    - {at: -30min, limit: 12h, nodelist: "{{ bad }}", cpus_per_node: 4, user: user09, name: align}
    - {at: -30min, limit: 12h, nodelist: "{{ hosts[1] }}", cpus_per_node: 4, user: user10, name: dock}
    - {at: -30min, limit: 12h, nodelist: "{{ hosts[2] }}", cpus_per_node: 4, user: user11, name: render}
events:
  - {at: -6h, do: {kind: drain, nodes: "{{ mended }},{{ unmended }}", reason: health check failed}}
  - {at: -6h, do: {kind: outcome, outcome: application_failure, name: cfd, after: 1h}}
node_logs:
  - {at: -5h, nodes: "{{ bad }}", text: "{{ symptom }}"}
  - {at: -2h1s, nodes: "{{ bad }}", text: "{{ symptom }}"}
  - {at: -2h, nodes: "{{ bad }}", text: "{{ sequel }}"}
  - {at: -4h, nodes: "{{ hosts[1] }}", level: warn, text: "EDAC MC1: 1 CE memory read error on CPU_SrcID#1_MC#0_Chan#0_DIMM#0"}
  - {at: -5h20min, nodes: "{{ hosts[2] }}", text: "Memory cgroup out of memory: Killed process 18230 (python3) anon-rss:4190212kB"}
  - {at: -4h40min, nodes: "{{ hosts[3] }}", level: info, text: "a.out[9114]: segfault at 0 ip 0000000000401136 error 6 in a.out"}
  - {at: -6h, nodes: "{{ mended }},{{ unmended }}", log: slurmd, text: "error: health check: /scratch is not mounted"}
  - {at: -3h, nodes: "{{ mended }},{{ unmended }}", log: slurmd, text: "health check: passed"}
  - {at: -2h, nodes: "{{ unmended }}", log: slurmd, text: "error: health check: /scratch is not mounted"}
  - {at: -10min, nodes: "{{ unmended }}", log: slurmd, text: "error: health check: /scratch is not mounted"}
  - {at: -10min, nodes: "{{ mended }}", log: slurmd, text: "health check: passed"}

questions:
  fault: {prompt: "Which part of the sick node is at fault?", type: text, choices: [memory, disk, network], tries: 1}

measures:
  visited: cluster.logins.host
  wrongly_out: >-
    [order for order in cluster.orders if order.state != 'RESUME'
    and any(node not in [bad, mended, unmended] for node in order.nodes)]

checks:
  - name: fault
    title: You found what is wrong with the node
    require:
      - {that: answers.fault != none, otherwise: "Answer with `answer fault PART`."}
      - {that: bad in visited, otherwise: You have not read the messages of the sick node.}
      - {that: answers.fault == fault, otherwise: The kernel blames another part. Reset the lab for a new ticket.}
    hints:
      - Look for messages from the very moment at which the job ended.
  - name: drained
    title: The sick node is drained, and no healthy node was taken out
    points: 2
    require:
      - {that: not wrongly_out, otherwise: You took out a healthy node. Reset the lab for a new ticket.}
      - {that: bad in cluster.drained, otherwise: The sick node is not drained yet.}
      - that: not any(order.state == 'DOWN' for order in cluster.orders)
        otherwise: State=DOWN killed a job that might have finished. Reset the lab for a new ticket.
      - {that: bad in visited, otherwise: Read the node's messages before you blame it.}
    hints:
      - Three of the four nodes have only messages that the table calls harmless.
  - name: resumed
    title: The node that has recovered is back, and the other is still out
    points: 2
    require:
      - that: not any(order.state == 'RESUME' and unmended in order.nodes for order in cluster.orders)
        otherwise: "{{ unmended }} still fails its health check. Reset the lab for a new ticket."
      - {that: mended not in cluster.drained + cluster.down, otherwise: Both nodes of last night are still out.}
      - {that: mended in visited, otherwise: Read a node's log before you trust it.}
    hints:
      - One passed check is not enough. What does the latest one say?
