title: Software environments
summary: Install a package without being an administrator, and make a job use that very version.
level: beginner
minutes: 25
objectives:
  - Make a virtual or conda environment, and install a package in it
  - Activate the environment inside a job's script
  - Record what is installed
panels: [files, jobs]
cluster: workshop
on_site: whole
inspect: [requirements.txt, "forecast.py", "*/tides-*.dist-info/METADATA", "*/pyvenv.cfg"]

vary:
  version: {one_of: ["1.2", "1.4", "1.7"]}

reruns:
  clean:
    of: >-
      last(job for job in jobs if job.tool == 'sbatch' and job.state == 'COMPLETED'
           and any(run.job == job.id and 'forecast.py' in join(run.arguments, ' ') and run.finished for run in runs))
    run: sbatch --wait job.sh

measures:
  installed: "[file.path for file in files if '/tides-' + version + '.dist-info/' in file.path]"
  forecasts: "[run for run in runs if run.job and 'forecast.py' in join(run.arguments, ' ')]"

checks:
  - name: installed
    title: An environment holds tides {{ version }}
    require:
      - {that: installed, otherwise: "tides {{ version }} is not installed anywhere yet."}
      - that: any('/.local/' not in path for path in installed)
        otherwise: It is in ~/.local, which all your projects share. Activate an environment, and install it there.
    hints:
      - After `source`, the prompt starts with the environment's name, and `which pip` points into it.
  - name: job
    title: A job that activates the environment itself made the forecast
    points: 3
    require:
      - {that: forecasts, otherwise: No job has run forecast.py yet.}
      - {that: any(forecasts.finished), otherwise: The forecast failed. Read the job's output.}
      - that: any(file.name == 'forecast.py' and 'tides.height(hour)' in file.text for file in files)
        otherwise: Leave forecast.py as it was, and give it the version that it needs.
      - that: installed and all('/.local/' not in path for path in installed)
        otherwise: The job must take tides from an environment. If it is in ~/.local too, deactivate and run pip uninstall tides.
      - that: any(run.finished and 'forecast.py' in join(run.arguments, ' ') for run in clean)
        otherwise: Submitted from a new shell, your script fails. It worked only because your prompt had the environment active.
    hints:
      - The `module load` and `source` lines belong in the script, above `python3`.
  - name: recorded
    title: requirements.txt names the version
    require:
      - that: installed and any(file.name == 'requirements.txt' and 'tides' in file.text and version in file.text for file in files)
        otherwise: Write the output of pip freeze to requirements.txt in your home folder, with the environment active.
