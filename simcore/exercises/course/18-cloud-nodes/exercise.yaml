title: Elastic cloud nodes
summary: Meet a deadline at the least cost, when cloud nodes are paid for while they boot and idle.
level: advanced
minutes: 30
objectives:
  - Read the power states of cloud nodes
  - Divide work between free and rented nodes
  - Count booting and idling in a bill
panels: [nodes, schedule, files, jobs]
cluster: hybrid
clock: manual

vary:
  rounds: {between: [5, 6]}
  needed: {between: [3, 4]}
  spare: {between: [0, 2]}
  boot: {between: [3, 8]}
  in_cloud: needed * rounds - spare
  tasks: 4 * rounds + in_cloud
  deadline: rounds * hour + 15 * minute
  least: in_cloud + needed * (boot + 10) / 60
  budget: ceil(11 * least) / 10
keep_if:
  - in_cloud + min(16, in_cloud) * (boot + 10) / 60 > budget

programs:
  frame:
    declared:
      name: frame
      summary: render one frame of a film, in an hour on one node
      parallel: threads
      threads: 8
      operands: [{name: number, type: integer, minimum: 1, help: which frame}]
      seconds: hour
      end_text: "frame {{ number }} rendered on {{ host }}"
events:
  - do: {kind: cloud, boot_time: "{{ boot * minute }}", price: 1}

measures:
  rendered: "[run for run in runs if run.program == 'frame' and run.finished]"
  numbers: "[run.options.number for run in rendered]"
  undone: "[n for n in range(1, tasks + 1) if n not in numbers]"
  finish: max(rendered.end)
  fair: not undone and count(numbers) == tasks and all(rendered.job)
  cloud: cluster.cloud

checks:
  - name: on_time
    title: Each of the {{ tasks }} frames was rendered once, within {{ duration(deadline) }}
    points: 2
    require:
      - {that: not undone, otherwise: "Frames not yet rendered: {{ count(undone) }}."}
      - {that: count(numbers) == tasks, otherwise: "You rendered {{ count(numbers) }} frames. Reset to try again."}
      - {that: fair, otherwise: Some frames were rendered on the login node. Reset to try again.}
      - that: finish <= deadline
        otherwise: The last frame was ready after {{ duration(finish) }}. Reset to try again.
    hints:
      - The four local nodes can render {{ 4 * rounds }} frames in time. The cloud must do the rest.
  - name: cheap
    title: The cloud cost at most {{ budget }} credits
    points: 3
    require:
      - that: fair and finish <= deadline
        otherwise: >-
          This is judged once every frame is ready in time. So far the cloud has cost
          {{ round(cloud.cost, 1) }} credits.
      - that: cloud.cost <= budget
        otherwise: >-
          The cloud has cost {{ round(cloud.cost, 1) }} credits: {{ round(cloud.busy_time / hour, 1) }}
          with a job on the node, and {{ cloud.boots }} boots. Reset to try again.
      - that: cloud.up == 0
        otherwise: Cloud nodes are still up, and paid for. Skip 10 minutes ahead.
    passed: It cost {{ round(cloud.cost, 1) }} credits; the least possible is {{ round(least, 1) }}.
    hints:
      - Every node that you wake costs {{ boot + 10 }} minutes in which it renders nothing.
      - One cloud node can render {{ rounds }} frames in time. Throttle the array to as few as will do.
