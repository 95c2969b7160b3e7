title: Modules, variables and data
summary: Make a job carry its own environment, and keep heavy work and large files in their places.
level: beginner
minutes: 25
objectives:
  - Find and load a version of a program with modules
  - Keep large data in scratch and results at home
  - Write a script that works from a clean environment
panels: [files]
cluster: workshop
on_site:
  takes: whole
  needs:
    - that: site.home_root not in site.scratch_root and site.scratch_root not in site.home_root
      otherwise: it needs a scratch folder apart from the home folder
injections: [burst, wall]
home_quota_mb: 100

vary:
  version: {one_of: ["1.4", "2.1"]}
  mode: {one_of: [adaptive, bayesian, coarse, exact, robust, spectral, weighted]}

modules:
  - {module: {name: analyse, version: "1.4"}, programs: {analyse: {version: "1.4"}}}
  - {module: {name: analyse, version: "2.1"}, programs: {analyse: {version: "2.1"}}}
  - {module: {name: analyse, version: "3.0"}, programs: {analyse: {version: "3.0"}}}

inspect: ["*.tar", "*.tar.*", "*.tgz"]

reruns:
  clean:
    of: >-
      last(job for job in jobs if job.tool == 'sbatch' and job.end != none
           and any(run.job == job.id and run.program == 'analyse' and run.finished for run in runs))
    run: sbatch --wait job.sh

measures:
  analysed: "[run for run in runs if run.program == 'analyse' and run.job and run.finished]"
  right: "[run for run in analysed if run.version == version and run.options.mode == mode]"
  tried: count(distinct(run.version + run.options.mode for run in runs if run.program == 'analyse' and run.job))
  archives: "[file for file in files if site.home_root in file.path and file.members]"

checks:
  - name: version
    title: A job ran analyse {{ version }} in the mode {{ mode }}, on data in scratch
    points: 2
    require:
      - {that: analysed, otherwise: No job has run analyse to its end yet.}
      - that: tried <= 4
        otherwise: You tried {{ tried }} versions and modes. Reset the lab, and run the one that is asked for.
      - that: right
        otherwise: Your last run was version {{ last(analysed).version }} in the mode {{ last(analysed).options.mode }}.
      - that: any(site.scratch_root in run.inputs[0] for run in right)
        otherwise: It read {{ last(right).inputs[0] }}. Unpack the samples under $SCRATCH.
    hints:
      - Without a version, `module load analyse` gives the newest. Name the one that you need.
  - name: self_contained
    title: The script also works from a clean environment
    points: 2
    require:
      - {that: right, otherwise: This is judged once a job has run the right analysis.}
      - that: any(run.finished and run.version == version and run.options.mode == mode for run in clean)
        otherwise: >-
          Submitted from a new shell, your latest script does not run that analysis. It worked only
          because it inherited something from your prompt.
      - that: all(run.version == version and run.options.mode == mode for run in clean if run.program == 'analyse')
        otherwise: Your latest script also runs other versions or modes. Take those out.
    hints:
      - Put both the `module load` line and the `export` line in the script.
  - name: archive
    title: An archive in your home folder holds the results
    require:
      - {that: right and archives, otherwise: "Pack the results into your home folder with tar."}
      - that: any(digest in file.digests for file in archives for run in right for digest in run.digests)
        otherwise: "{{ last(archives).name }} does not hold the file that analyse wrote."
  - name: login_node
    title: analyse never ran on the login node
    require:
      - {that: right, otherwise: This is judged once a job has run the right analysis.}
      - that: not any(run.program == 'analyse' and not run.job and run.elapsed > 0 for run in runs)
        otherwise: You ran analyse on {{ site.login }}, which everyone shares. Reset the lab to try again.
