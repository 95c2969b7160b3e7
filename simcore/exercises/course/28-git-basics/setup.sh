export GIT_{AUTHOR,COMMITTER}_NAME='River group' GIT_{AUTHOR,COMMITTER}_EMAIL=river@example.org
git init -q -b main $SCRATCH/start && cd $SCRATCH/start
printf '#!/bin/bash\n#SBATCH --job-name=flow\n#SBATCH --time={{ minutes }}\n\nflow\n' > job.slurm
echo 'Simulates a river. Submit job.slurm.' > README
git add . && git commit -q -m 'Add the job'
subjects=("{{ join(subjects, '" "') }}") notes=('It needs one CPU.' 'It writes river.dat.' 'Ask before you change the model.')
for n in 0 1 2; do
  echo "${notes[n]}" >> README
  if ((n == {{ culprit }})); then sed -i 's/--time=.*/--time=5/' job.slurm; fi
  git commit -q -a -m "${subjects[n]}"
done
cd $SCRATCH && git clone -q --bare start river.git && rm -rf start
