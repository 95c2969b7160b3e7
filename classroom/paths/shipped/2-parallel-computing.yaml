title: Parallel computing in twelve weeks
summary: >-
  For students who can read and write simple C. A lab of two hours each week leads from the shell and the
  scheduler to their own OpenMP and MPI programs, with a mid-term and a final test.

notes: |
  **The shape of a week.** Each unit is one lab of two hours, and suits a lecture earlier in the week. Its
  exercises are due at 23:59 six days later, and late work loses 10% a day. Lessons can be opened ahead of
  their week. A course that has no first session has no dates and no penalties.

  **Before term.** Give the date of the first lab when you follow the path. The twelve weeks run without a
  gap. If your term has a holiday, download this path under **Exercises → Follow a path**, add its length
  to each later `day`, and follow your copy. Import your roster if you will export marks.

  **Marks.** A lesson counts for its points, and each test for 15. To pass, a student needs 60% in each
  test and 60% of the course's total. The tests can be taken again on fresh variants. To supervise one,
  give it an access code and a limit on attempts under **Dates and limits**.

  **Students' programs.** From week 6 the checks build each student's source and run it on inputs of their
  own. Times come from a model of the machine, so they do not depend on a student's computer or on how
  busy the site is. The **Runs** panel shows what each thread and rank did. Put it on the projector.

late_penalty: 10

passing:
  title: Parallel computing
  mark: 60
  total: 60

units:
  - title: "Week 1: The shell and the cluster"
    summary: Use the shell, log in with a key, and run a command on a compute node.
    day: 1
    minutes: 120
    due_after_days: 6
    notes: |
      **Lecture:** why one computer is not enough, and the parts of a cluster.

      **Lab:** allow time for joining. Show how a check turns green, how hints work and what **Reset** does.
      Many students make their key on the cluster, so ask which machine each prompt belongs to.
    exercises:
      - the-shell
      - log-in-with-keys
      - meet-the-cluster

  - title: "Week 2: Batch jobs"
    summary: Write, submit, watch and cancel jobs, and move their data.
    day: 8
    minutes: 120
    due_after_days: 6
    notes: |
      **Lecture:** the life of a job, and why a scheduler needs a time limit.

      **Lab:** show the buttons that move the clock. Expect `#SBATCH` lines below the first command, and
      `--time=7:00` where seven hours were meant.
    exercises:
      - first-batch-job
      - {exercise: time-limits, after: [first-batch-job]}
      - watch-cancel-interact
      - move-data

  - title: "Week 3: The programmer's tools"
    summary: Load modules, keep work in git, and build with make.
    day: 15
    minutes: 120
    due_after_days: 6
    notes: |
      **Lecture:** compiling and linking, and what it takes to repeat a result a year later.

      **Lab:** all three lessons are checked from a clean shell or a fresh copy, as a colleague would try
      them. "It works for me" usually means a module loaded by hand, or a commit that was never pushed.
    exercises:
      - modules-and-data
      - git-basics
      - build-with-make

  - title: "Week 4: How the scheduler decides"
    summary: Predict waiting times, use backfill, and choose a job's size.
    day: 22
    minutes: 120
    due_after_days: 6
    notes: |
      **Lecture:** first come, first served, and then backfill. Draw jobs as rectangles of nodes and time.

      **Lab:** the **Schedule** panel is that drawing. Have students predict before they move the clock.
      To finish, open the sandbox, inject a deadline rush, and ask the class to read `squeue --start`.
    exercises:
      - queue-and-turnaround
      - fit-the-hole
      - {exercise: ask-for-the-time-you-need, after: [fit-the-hole]}
      - choose-the-size

  - title: "Week 5: Measuring parallel programs"
    summary: Measure speed-up, memory and efficiency, and tell threads from ranks.
    day: 29
    minutes: 120
    due_after_days: 6
    notes: |
      **Lecture:** speed-up, efficiency and Amdahl's law, and shared against distributed memory.

      **Lab:** students expect more CPUs to make any program faster. Let them find the idle ones with `seff`
      and `top`. Each student has another serial share, so collect their speed-ups on one plot.
    exercises:
      - amdahls-law
      - threads-or-ranks
      - out-of-memory
      - watch-a-node

  - title: "Week 6: OpenMP"
    summary: Share loops among threads, and mend a data race.
    day: 36
    minutes: 120
    due_after_days: 6
    notes: |
      **Lecture:** fork and join, shared and private variables, and reductions.

      **Lab:** before each directive, ask whether one turn of the loop needs the turn before it. A race can give
      the right answer by luck, so the check looks for the race itself and names its lines. A critical section
      around the loop's whole body ends the race and the speed-up too. Ask why.
    exercises:
      - openmp-loops
      - {exercise: mend-a-race, after: [openmp-loops]}

  - title: "Week 7: Load balance"
    summary: Keep every thread busy when the work is uneven.
    day: 43
    minutes: 60
    due_after_days: 6
    notes: |
      **Lecture:** static and dynamic schedules, and what a small chunk costs.

      **Lab:** have students find the waiting threads in the **Runs** panel before they change any code.
      The second hour is the mid-term test.
    exercises:
      - {exercise: load-balance, after: [openmp-loops]}

  - title: Mid-term test
    summary: Mend a failed job and size a parallel one, without guidance.
    minutes: 60
    opens_at_start: true
    notes: |
      The variants differ in what is wrong, so a neighbour's commands do not help. Give extra time to
      those who are entitled to it with an extension, before they start.
    exercises:
      - {exercise: exam-failed-job, required: true, time_limit: 30, weight: 15}
      - {exercise: exam-parallel-job, required: true, time_limit: 30, weight: 15}

  - title: "Week 8: MPI messages"
    summary: Send and receive between ranks, and mend a deadlock.
    day: 50
    minutes: 120
    due_after_days: 6
    notes: |
      **Lecture:** ranks, matching sends and receives, and when a send may wait.

      **Lab:** act out a ring in which everyone sends first, with students as the ranks. Stress that a
      program which works with small messages can still hang with large ones.
    exercises:
      - mpi-messages
      - {exercise: mend-a-deadlock, after: [mpi-messages]}

  - title: "Week 9: Collectives and strong scaling"
    summary: Replace loops of messages with collectives, and divide a fixed problem fairly.
    day: 57
    minutes: 120
    due_after_days: 6
    notes: |
      **Lecture:** broadcast, scatter, gather and reduce, and why a tree beats a loop.

      **Lab:** every rank must call a collective, so look for one inside `if (rank == 0)`. In the second
      lesson, equal blocks of rows are not equal work. Let students find that out from their timings.
    exercises:
      - {exercise: collectives, after: [mpi-messages]}
      - {exercise: strong-scaling, after: [mpi-messages]}

  - title: "Week 10: Halos and weak scaling"
    summary: Divide a grid among ranks, and grow the problem with the machine.
    day: 64
    minutes: 120
    due_after_days: 6
    notes: |
      **Lecture:** domain decomposition, surface against volume, and Gustafson's law.

      **Lab:** have students draw two neighbouring ranks with their halos, and number the cells, before they
      write any code. Most wrong answers are off by one, or forget the first and the last rank.
    exercises:
      - {exercise: halo-exchange, after: [mend-a-deadlock]}
      - {exercise: weak-scaling, after: [strong-scaling]}

  - title: "Week 11: Hybrid programs and Python"
    summary: Place ranks and threads on nodes, and use MPI from Python.
    day: 71
    minutes: 120
    due_after_days: 6
    notes: |
      **Lecture:** sockets and memory bandwidth, and when to mix MPI with threads.

      **Lab:** ask for the product of ranks and threads before each submission, and compare it with the
      cores that the job holds. In Python, point out that the ideas of weeks 8 and 9 carry over unchanged.
    exercises:
      - {exercise: hybrid-placement, after: [openmp-loops, mpi-messages]}
      - software-environments
      - {exercise: mpi4py, after: [mpi-messages]}

  - title: "Week 12: Many jobs"
    summary: Run one script on many inputs, and chain jobs into a workflow.
    day: 78
    minutes: 90
    due_after_days: 6
    notes: |
      **Lecture:** work that needs no messages at all, and recovering from a partial failure.

      **Lab:** both lessons have a planned failure. The point is to run again only what failed. The last
      half hour is the final test.
    exercises:
      - job-arrays
      - workflow

  - title: Final test
    summary: Get a batch of many jobs through, without guidance.
    minutes: 30
    opens_at_start: true
    exercises:
      - {exercise: exam-job-array, required: true, time_limit: 30, weight: 15}

  - title: Further topics
    summary: GPUs, priority, failing nodes and the cloud. These add nothing to the total.
    exercises:
      - {exercise: gpus, weight: 0}
      - {exercise: fair-share, weight: 0}
      - {exercise: checkpoints, weight: 0}
      - {exercise: cloud-nodes, weight: 0}
