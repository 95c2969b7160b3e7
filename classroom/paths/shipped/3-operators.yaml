title: Operator training
summary: >-
  For new staff of a computing centre who know the shell. In two days they learn how users see the
  scheduler, and then work through tickets about accounts, limits, nodes and queues.

notes: |
  **Who it is for.** Trainees should be at home in a shell and have submitted a job. Send the others through
  the half-day workshop first.

  **How to run it.** Each trainee is the operator of a private cluster, so let them try the drastic remedy
  and see whom it hurts. After each ticket, ask one of them three things: what was the evidence, what was
  the smallest change, and what would they write back to the user? Then say how your own centre does it.

  **Before the first day.** Work through the tickets yourself. Give the sandbox your own cluster under
  **Settings**, so that trainees can repeat each remedy on partitions that they will really look after.
  Replace the policy with your centre's own under **Grades → Certificates**.

passing:
  title: Operating a Slurm cluster
  mark: 70
  policy: |
    As an operator:

    - I find the cause before I change anything, and make the smallest change that removes it.
    - I give a reason whenever I drain a node, and tell users when I touch their jobs.
    - I act as a user, or read their files, only to deal with their request or with a fault.

units:
  - title: The scheduler as users see it
    summary: Read the queue, and explain backfill and priority.
    day: 1
    minutes: 90
    notes: |
      Most tickets ask why a job waits while nodes are idle. Have each trainee answer that aloud from the
      **Schedule** panel, and then from `squeue --start` alone, since a real cluster has no such panel.
    exercises:
      - meet-the-cluster
      - fit-the-hole
      - fair-share

  - title: Users' tickets
    summary: Find out why a job is pending, and why a submission is refused.
    minutes: 75
    notes: |
      Teach one order of looking: the job's reason, then the user's association, the QOS and the partition.
      Lifting every limit closes any ticket, so ask what each limit was there for.
    exercises:
      - {exercise: why-is-this-pending, required: true}
      - cannot-submit

  - title: Lunch on the first day
    minutes: 60

  - title: Accounts and limits
    summary: Set up a new project, and deal with a user who takes the whole cluster.
    minutes: 90
    notes: |
      Draw the tree of accounts, and ask where a limit belongs: on the user, the account or a QOS. Have
      trainees prove each limit by submitting as the user. Discuss when cancelling someone's jobs is fair.
    exercises:
      - {exercise: a-new-project, required: true}
      - a-hogging-user

  - title: Sick nodes
    summary: Tell a node's fault from a user's, and take the node out of service.
    day: 2
    minutes: 75
    notes: |
      The node with the most failures need not be the bad one. Ask whose jobs failed there, and how the
      same people's jobs did elsewhere. Compare draining a node with setting it down, which kills its jobs.
    exercises:
      - {exercise: find-the-bad-node, required: true}
      - {exercise: a-sick-node, after: [find-the-bad-node]}

  - title: Reservations
    summary: Set nodes aside for repairs and for a class, without harming running jobs.
    minutes: 75
    notes: |
      A reservation lets short jobs use the nodes until it begins, while draining leaves them idle. Show
      both in the **Schedule** panel. Trainees should plan from jobs' time limits, and not from guesses.
    exercises:
      - {exercise: maintenance-window, required: true}
      - {exercise: nodes-for-a-class, after: [maintenance-window]}

  - title: Lunch on the second day
    minutes: 60

  - title: Changing the configuration
    summary: Add a preemptable queue, and tune a pool of cloud nodes to a budget.
    minutes: 75
    notes: |
      A change to `slurm.conf` does nothing until Slurm reads it. Have trainees confirm each setting with
      `scontrol show config` or `scontrol show partition`, and say who gains and who loses by it.
    exercises:
      - a-preemptable-queue
      - cloud-budget

  - title: On call
    summary: Get a stuck queue moving without guidance, and get the certificate.
    minutes: 45
    notes: |
      The variants differ in what is wrong. A trainee who falls short can take the test again on a fresh one.
      Afterwards, replay one attempt on the projector, with its owner's consent.
    exercises:
      - {exercise: exam-stuck-queue, required: true, time_limit: 30}
