title: Half-day workshop
summary: >-
  For people who have never used a cluster. In four hours and a quarter they go from their laptop to
  jobs that ask for what they need, and earn a certificate.

notes: |
  **Before the day.** Try the first two lessons yourself, under **Exercises**. Learners accept a policy to get
  their certificate, so replace it with your centre's own under **Grades → Certificates**. Send the
  join link a few days ahead, and ask those who have never used a terminal to do *The shell* at home.
  Learners need only a browser, and one helper for every ten of them is a good ratio.

  **In each session.** Talk for five minutes at most, and show the first step in your own lab. Then let
  everyone work at their own pace. Keep **Live class** open: it shows which lesson each person is in, and
  puts raised hands first. Those who finish early have a second task at the end of each lesson.

  **If you run late,** leave out *Watch, cancel, work interactively* and *Move data to the cluster and
  back*. The certificate needs neither. The labs stay open, so learners can finish at home.

  **Afterwards.** The list under **Grades → Certificates** tells you for whom to open real accounts.

passing:
  title: Introduction to working on a cluster
  mark: 70
  policy: |
    When I use a shared cluster:

    - I keep my password and my private key to myself, and let nobody else use my account.
    - I run heavy work as jobs, and never on the login node.
    - I ask for about as many CPUs, as much memory and as much time as my jobs use.
    - I keep my own copy of results that matter, because scratch space is cleared.

units:
  - title: Welcome and the shell
    summary: Join the course, and learn enough of the shell for the rest of the day.
    minutes: 35
    notes: |
      Put the join link on the screen, and wait until **Live class** counts everyone. Say that each person
      has a private, simulated cluster which they cannot break, and that **Reset** starts a lesson again.

      Show Tab, the Up arrow and Ctrl-C. In the lesson, people often miss the `.tmp` files in other
      folders. Those who know the shell can press **Next** at the foot of the lesson and go on.
    exercises:
      - the-shell

  - title: Get in
    summary: Log in from a laptop with a key, and tell the login node from the compute nodes.
    minutes: 40
    notes: |
      Draw three boxes: the laptop, the login node and the compute nodes. Leave them on the board all day.

      The usual mistake is to make the key while still logged in to the cluster. Ask "which machine is
      this prompt on?" before you ask anything else. Warn the room that nothing shows while a password is
      typed, and that they must not use a real one here.
    exercises:
      - {exercise: log-in-with-keys, required: true}
      - meet-the-cluster

  - title: Run jobs
    summary: Write a job script, choose its time limit, and stop a job that has gone wrong.
    minutes: 60
    notes: |
      Run one script with `bash` and then with `sbatch`, and ask where the output went. Show the buttons
      that move the clock, or people will sit and wait for a job of seven hours.

      Expect `#SBATCH` lines below the first command, where Slurm ignores them, and `--time=7:00`, which
      is seven minutes. When **Commonest mistakes** shows either, stop the room for a minute.
    exercises:
      - {exercise: first-batch-job, required: true}
      - time-limits
      - watch-cancel-interact

  - title: Break
    minutes: 15

  - title: Software and data
    summary: Load software inside a job, and carry files to the cluster and back.
    minutes: 50
    notes: |
      A script can work only because its module was loaded at the prompt. The check submits it again from
      a clean shell, so "but it ran for me" is the moment to explain what a job inherits.

      In the second lesson every command is typed on the laptop. Have people compare `readings` with
      `readings/` in a trial run of `rsync`. Name your own cluster's scratch folder, and say when it is cleared.
    exercises:
      - {exercise: modules-and-data, required: true}
      - move-data

  - title: Ask for what you need
    summary: Read why a job failed, measure what it uses, and size the next request.
    minutes: 25
    notes: |
      The habit to take home is to be generous once, read `seff`, and then ask for a fifth more than was
      used. People take the `MaxRSS` of the killed job for its need, but that is only the limit that it hit.
    exercises:
      - out-of-memory

  - title: Test and certificate
    summary: Do one job without guidance, accept the policy, and get the certificate.
    minutes: 30
    notes: |
      Each learner's time starts when they press the button. Anyone who falls short can take the test
      again on a fresh variant, now or at home. End by saying how to get a real account and where to ask for help.
    exercises:
      - {exercise: exam-first-job, after: [first-batch-job], required: true, time_limit: 30}

  - title: Going further
    summary: For those who finish early, or for the week after. The certificate needs none of these.
    exercises:
      - {exercise: choose-the-size, weight: 0}
      - {exercise: job-arrays, weight: 0}
      - {exercise: software-environments, weight: 0}
