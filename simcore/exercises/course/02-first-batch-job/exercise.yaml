title: First batch job
summary: A job is a shell script. It runs somewhere else, and writes its output to a file.
level: beginner
minutes: 20
objectives:
  - Write a job script and submit it with sbatch
  - "Set a job's options with #SBATCH lines"
  - Find a job's output
panels: [files, jobs]
cluster: workshop
on_site: whole
injections: [burst, steady_load, wall]

vary:
  word: {one_of: [amber, basalt, cobalt, delta, ember, fjord, granite, helix, indigo, juniper]}
  number: {between: [10, 99]}
  job_name: word + '-' + text(number)
  kind: {one_of: [hello, report, result, where]}
  output_name: kind + '-' + text(number) + '.txt'

inspect: ["*{{ output_name }}"]

measures:
  batch: "[job for job in jobs if job.tool == 'sbatch']"
  scripted: "[job for job in batch if job.name == job_name and job_name in job.header]"
  named: "[job for job in scripted if job.state == 'COMPLETED']"
  written: last(file for file in files if file.name == output_name and file.job in named.id)
  writer: last(job for job in named if job.id == written.job)

checks:
  - name: named
    title: A script that names its job {{ job_name }} completed
    require:
      - {that: batch, otherwise: You have not submitted a job with sbatch yet.}
      - that: job_name in batch.name
        otherwise: >-
          Your last job is called {{ last(batch).name }}. Slurm reads #SBATCH lines only until the
          first command.
      - that: scripted
        otherwise: "Write a script, and name the job on one of its #SBATCH lines, not at the prompt."
      - {that: named, otherwise: "Its state is {{ last(scripted).state }}."}
    hints:
      - Put `#SBATCH --job-name={{ job_name }}` straight after the `#!/bin/bash` line.
  - name: hostname
    title: That job ran hostname
    require:
      - {that: named, otherwise: This is judged once the job has completed.}
      - that: any('hostname' in job.programs for job in named)
        otherwise: Job {{ last(named).id }} did not run the command hostname.
  - name: output
    title: The job wrote its node and its folder to {{ output_name }}
    points: 2
    require:
      - that: output_name in files.name
        otherwise: There is no file {{ output_name }} yet.
      - that: written
        otherwise: "{{ output_name }} was last written by something other than that job."
      - that: writer.hosts[0] in written.text
        otherwise: The job ran on {{ writer.hosts[0] }}, but the file does not say so.
      - that: writer.folder in written.text
        otherwise: The job was submitted from {{ writer.folder }}, but the file does not say so.
    hints:
      - "`#SBATCH --output={{ output_name }}` sends all that the script prints to that file."
      - In a job, `echo "$SLURM_SUBMIT_DIR"` prints the folder from which it was submitted.
