title: Move data to the cluster and back
summary: Send a script with scp and a folder with rsync, run a job, and bring its result home.
level: beginner
minutes: 25
objectives:
  - Copy files in both directions with scp
  - Keep a folder up to date with rsync, leaving out what is not needed
  - Put input in scratch, and bring results back
panels: [files]
cluster: workshop
on_site:
  takes: whole
  needs:
    - that: site.home_root not in site.scratch_root and site.scratch_root not in site.home_root
      otherwise: it needs a scratch folder apart from the home folder
login_names: [hpc.example.org]
laptop: {has_key: true, welcome: "This is your laptop. It has a key for the cluster, which it calls hpc."}
inspect: ["*.slurm", "{{ site.scratch_root }}*", "laptop:*summary*"]

vary:
  folder: {one_of: [buoys, gauges, probes, sensors]}
  level: {between: [120, 480]}

programs:
  summarise:
    path: /usr/local/bin/summarise
    declared:
      name: summarise
      summary: summarise four weeks of readings
      operands: [{name: place, help: the folder of the readings}]
      seconds: 90
      inputs: [{path: "{{ place }}/week{{ item }}.csv", each: "range(1, 5)"}]
      outputs: [{path: summary.txt, text: "4 weeks summarised, checksum {{ checksum }}"}]
      end_text: "summarise: wrote summary.txt"

measures:
  sent: "[each for each in cluster.transfers if each.origin == 'laptop']"
  in_scratch: "[file for file in files if site.scratch_root in file.path]"
  weeks: >-
    [file.name for file in in_scratch
     if '/' + folder + '/week' in file.path and text(level) in file.text]
  done: "[run for run in runs if run.program == 'summarise' and run.job and run.finished]"

checks:
  - name: script
    title: The job's script is on the cluster
    require:
      - that: any('/summarise.slurm' in path for each in sent for path in each.paths)
        otherwise: summarise.slurm has not been copied to the cluster yet.
    hints:
      - Without the colon after `hpc`, scp only makes a local copy called hpc.
  - name: readings
    title: The readings are in {{ folder }} in your scratch folder, without the .tmp files
    points: 2
    require:
      - {that: in_scratch, otherwise: Your scratch folder is still empty.}
      - that: count(weeks) >= 3
        otherwise: There is {{ first(in_scratch).path }}, but the weeks belong directly in a folder called {{ folder }}.
      - that: not any('.tmp' in file.name for file in in_scratch)
        otherwise: A .tmp file came along. Remove it there, and use --exclude.
    hints:
      - "`rsync -a readings/ hpc:PLACE` copies what is in the folder. Without the slash you get PLACE/readings."
  - name: update
    title: A second rsync sent only the new week
    require:
      - that: "'week4.csv' in weeks"
        otherwise: week4.csv is not with the other weeks on the cluster yet.
      - that: any(each.tool == 'rsync' and each.files == 1 and '/week4.csv' in each.paths[0] for each in sent)
        otherwise: week4.csv did not travel alone by rsync. Remove it on the cluster, and repeat your rsync -a.
    hints:
      - rsync knows an unchanged file by its size and time, and only `-a` or `-t` keeps the time.
  - name: result
    title: The job's result is on your laptop
    points: 2
    require:
      - {that: done, otherwise: No job has run summarise to its end yet.}
      - that: any(file.on_laptop and file.digests[0] in run.digests for file in files for run in done)
        otherwise: Your laptop does not have the summary.txt that the job wrote.
    hints:
      - Run scp on the laptop, with the remote file first and `.` as the place to put it.
