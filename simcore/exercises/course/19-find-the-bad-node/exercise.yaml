title: Find the node that kills jobs
summary: As the operator, tell a broken node from broken jobs in the accounting records, and drain it.
level: intermediate
minutes: 25
objectives:
  - Tell a node's fault from a user's in the accounting records
  - Drain a node with a reason
panels: [nodes, jobs]
cluster: campus
on_site: nodes
operator: true
hide: [rewind, what_if]
redraw_on_reset: true

vary:
  number: {between: [1, 14]}
  bad: site.nodes[number - 1]
  decoy_number: {one_of: "[n for n in range(1, 15) if n != number]"}
  decoy: site.nodes[decoy_number - 1]
  users: {one_of: [user01, user02, user03, user04, user05, user06], pick: 4}
  clumsy: users[0]
  ticket: {between: [4100, 4999]}
  code: {between: [3, 120]}

load:
  jobs:
    - {at: -4h, count: 12, limit: 20min, user: "{{ clumsy }}", name: fit, nodelist: "{{ decoy }}"}
    - {at: -3h, count: 4, limit: 20min, user: "{{ clumsy }}", name: fit}
    - {at: -2h30m, count: 18, limit: 1h, run: 35min, user: "{{ users[1] }}", name: align}
    - {at: -90min, count: 18, limit: 1h, run: 25min, user: "{{ users[2] }}", name: dock}
    - {at: -30min, count: 16, limit: 1h, run: 50min, user: "{{ users[3] }}", name: render}
    - {at: 30min, count: 20, limit: 1h, run: 20min, user: "{{ users[1] }}", name: align}
    - {at: 2h, count: 20, limit: 1h, run: 20min, user: "{{ users[2] }}", name: dock}
events:
  - {at: -4h, do: {kind: outcome, outcome: application_failure, user: "{{ clumsy }}", after: 2s}}
  - {at: -4h, do: {kind: outcome, outcome: application_failure, nodes: "{{ bad }}", after: 7min, exit_code: "{{ code }}"}}

questions:
  code: {prompt: "With which exit code does the bad node make jobs fail?", tries: 2}
  user: {prompt: "Whose jobs fail wherever they run?", type: text, tries: 2}

measures:
  taken_out: "[order for order in cluster.orders if order.state != 'RESUME']"
  healthy: "[order for order in taken_out if order.nodes != [bad]]"

checks:
  - name: drained
    title: The bad node is drained, and no healthy node was taken out
    points: 3
    require:
      - {that: answers.code != none, otherwise: "Give your evidence first, with `answer code NUMBER`."}
      - {that: answers.code == code, otherwise: "The bad node does not give the exit code {{ answers.code }}."}
      - {that: taken_out, otherwise: You have not drained a node yet.}
      - that: not healthy
        otherwise: >-
          You took out {{ join(first(healthy).nodes, ',') }}, and not only the bad node. Reset the lab
          to try again, with another bad node.
      - that: bad in cluster.drained and bad not in cluster.down
        otherwise: "{{ bad }} should be in the state DRAIN, which lets a running job end by itself."
      - that: any(text(ticket) in order.reason for order in taken_out)
        otherwise: Drain it again, with a reason that names ticket {{ ticket }}.
    hints:
      - The node with the most failures need not be the bad one. Whose jobs were they?
      - On a bad node the jobs of every user fail, and with the same exit code.
  - name: user
    title: You found the user whose own jobs are at fault
    require:
      - {that: answers.user != none, otherwise: "Answer with `answer user NAME`."}
      - {that: answers.user == clumsy, otherwise: "The jobs of {{ answers.user }} succeed on healthy nodes."}
    hints:
      - Look for a user who has no COMPLETED job at all.
