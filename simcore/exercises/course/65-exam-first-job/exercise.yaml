title: "Exam: a first job"
summary: Adapt and mend a colleague's job script, with no guidance. Each variant has other faults.
level: beginner
minutes: 20
objectives:
  - Find out why a job script does not do what it should
  - Give a job its name, its log, its time and its software
panels: [files, jobs]
cluster: workshop
on_site:
  takes: nodes
  min_nodes: 1
hide: [why, diagnosis, lint, what_if]

vary:
  faults: {one_of: [late, minutes, version, export, folder, logs], pick: 2}
  version: {one_of: ["1.4", "1.9", "2.1", "2.6"]}
  modes: {one_of: [adaptive, bayesian, coarse, exact, robust, spectral, weighted], pick: 2}
  mode: modes[0]
  number: {between: [10, 99]}
  job_name: "'survey-' + text(number)"
  hours: {between: [2, 7]}
  needed: hours * hour - 20 * minute

modules:
  - {module: {name: analyse, version: "1.4"}, programs: {analyse: {version: "1.4", parameters: {minutes: "{{ needed / minute }}"}}}}
  - {module: {name: analyse, version: "1.9"}, programs: {analyse: {version: "1.9", parameters: {minutes: "{{ needed / minute }}"}}}}
  - {module: {name: analyse, version: "2.1"}, programs: {analyse: {version: "2.1", parameters: {minutes: "{{ needed / minute }}"}}}}
  - {module: {name: analyse, version: "2.6"}, programs: {analyse: {version: "2.6", parameters: {minutes: "{{ needed / minute }}"}}}}
  - {module: {name: analyse, version: "3.0"}, programs: {analyse: {version: "3.0", parameters: {minutes: "{{ needed / minute }}"}}}}

inspect: ["*logs/*"]

reruns:
  clean:
    of: >-
      last(job for job in jobs if job.tool == 'sbatch' and job.end != none
           and any(run.job == job.id and run.program == 'analyse' and run.finished for run in runs))
    run: sbatch --wait job.sh

measures:
  analyses: "[run for run in runs if run.program == 'analyse' and run.job]"
  tried: count(distinct(run.version + run.options.mode for run in analyses))
  right: "[run.job for run in analyses if run.finished and run.version == version and run.options.mode == mode]"
  done: "[job for job in jobs if job.id in right and job.tool == 'sbatch' and job.end != none and tried <= 5]"

checks:
  - name: analysis
    title: A batch job finished the right analysis
    points: 3
    require:
      - {that: tried <= 5, otherwise: You have tried more than five versions and modes.}
      - {that: done, otherwise: No batch job has finished it yet.}
  - name: log
    title: Its script gave it the right name and log
    points: 3
    require:
      - that: >-
          any(job.name == job_name and job_name in job.header and file.job == job.id
              and ('/logs/' + job_name + '.out') in file.path and 'analyse:' in file.text
              for job in done for file in files)
        otherwise: No job that finished the analysis has both.
  - name: limit
    title: Its time limit was sensible
    points: 2
    require:
      - {that: min(done.limit) <= 1.5 * needed, otherwise: No job that finished the analysis had such a limit.}
  - name: self_contained
    title: The script works by itself
    points: 2
    require:
      - that: >-
          done and any(run.finished for run in clean if run.program == 'analyse')
          and all(run.version == version and run.options.mode == mode for run in clean if run.program == 'analyse')
        otherwise: From a new shell and with no options, your latest script does not do just this analysis.
