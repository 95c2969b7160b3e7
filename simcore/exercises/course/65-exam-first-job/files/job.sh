#!/bin/bash{{ '\necho "Starting on $(hostname)"' if 'late' in faults else '' }}
#SBATCH --job-name=survey-07
#SBATCH --output={{ 'log' if 'logs' in faults else 'logs' }}/survey-07.out
#SBATCH --time={{ hours }}:00{{ '' if 'minutes' in faults else ':00' }}

module load analyse{{ '' if 'version' in faults else '/' + version }}
{{ '' if 'export' in faults else 'export ' }}ANALYSE_MODE={{ modes[1] }}

{{ '' if 'folder' in faults else 'cd "$SCRATCH"\n' }}analyse samples results.csv
