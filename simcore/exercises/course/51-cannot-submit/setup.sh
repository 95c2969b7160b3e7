sudo -i -u {{ who }} tee train.sh > /dev/null <<'END'
#!/bin/bash
#SBATCH --job-name=train
#SBATCH --account={{ project }}
#SBATCH --qos=long
#SBATCH --partition=gpu
#SBATCH --gpus=1
#SBATCH --time=3-00:00:00
nvidia-smi -L
END
