#!/bin/bash
#SBATCH --job-name=align
#SBATCH --mem={{ asked_mb }}M
#SBATCH --time={{ hms(asked_minutes * minute) }}

{{ '' if cause == 'variable' else 'export ' }}ALIGN_GENOME={{ genome }}
./align reads/sample{{ '-' if cause == 'input' else '_' }}{{ numbers[0] }}.fq
