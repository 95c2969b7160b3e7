title: Keep your work in git
summary: Find the commit that broke a job, mend it, and share the change without the job's output.
level: beginner
minutes: 30
objectives:
  - Clone a repository and read its history
  - Commit a change and push it
  - Keep jobs' output out of a repository
panels: [files]
cluster: workshop
on_site: whole

vary:
  minutes: {between: [21, 58]}
  subjects: {one_of: [Tidy up, Small changes, Update the script, Adjust some settings], pick: 3}
  culprit: {between: [0, 2]}

programs:
  simulate_flow:
    path: /usr/local/bin/flow
    declared:
      name: flow
      summary: simulate a river
      seconds: 20 * minute
      outputs: [{path: river.dat, text: "river {{ checksum }}", size_kb: 200}]
      end_text: "flow: wrote river.dat"

questions:
  limit: {prompt: "What was the job's time limit, in minutes, before it was cut?"}

commands:
  own: git -C river log --format=%s
  shared: git -C $SCRATCH/river.git log --format=%s main
  pushed: |
    git clone -q $SCRATCH/river.git $SCRATCH/.copy && cd $SCRATCH/.copy || exit
    grep -E '^#SBATCH +(-t|--time)' job.slurm | grep -oE '[1-9][0-9]*' | head -n 1 | grep . || echo none
    git ls-files | grep -cE '^slurm-|\.dat$'
    touch slurm-987.out river.dat; git status --short | wc -l

checks:
  - name: cloned
    title: You have a clone in ~/river
    require:
      - {that: count(own.lines) >= 4, otherwise: There is no clone in ~/river yet.}
  - name: limit
    title: The earlier time limit
    require:
      - {that: answers.limit != none, otherwise: Answer the question about the time limit.}
      - {that: answers.limit == minutes, otherwise: "You answered {{ answers.limit }}. Look for a line that starts with a minus."}
    hints:
      - "`git log -p job.slurm` shows what each commit did to that file."
  - name: mended
    title: The shared repository has the earlier limit again
    points: 2
    require:
      - {that: count(own.lines) > 4 or count(shared.lines) > 4, otherwise: You have made no commit yet.}
      - {that: count(shared.lines) > 4, otherwise: Your commit is only in your clone. Push it.}
      - {that: all(subject in shared.lines for subject in subjects), otherwise: Some of the earlier history is gone. Reset the lab.}
      - that: first(pushed.lines) == text(minutes)
        otherwise: job.slurm in the shared repository does not have the earlier limit.
    hints:
      - "`git status` says whether a change is not yet added, not yet committed or not yet pushed."
  - name: ignored
    title: The shared repository ignores the job's output
    require:
      - {that: count(shared.lines) > 4, otherwise: This is judged once you have pushed a commit.}
      - that: pushed.lines[1] == '0'
        otherwise: A job's output has been committed. Take it out with git rm --cached, then commit and push.
      - that: pushed.lines[2] == '0'
        otherwise: In a new clone, git would still list slurm-987.out or river.dat. Is .gitignore pushed, and has it both patterns?
