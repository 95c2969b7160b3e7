#!/bin/bash
#SBATCH --job-name=count
#SBATCH --array={{ start + 1 if array_fault == 'range' else start }}-{{ end + 1 if array_fault == 'range' else end }}
#SBATCH --mem={{ 500 if array_fault == 'memory' else 1500 }}M
#SBATCH --time=00:15:00
#SBATCH --output=logs/%x-%A_%a.out

./count {{ word }}
