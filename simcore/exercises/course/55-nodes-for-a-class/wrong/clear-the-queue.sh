# must miss: tried
scancel -u user09
sleep {{ starts - 9 }}h 5m
sudo -i -u {{ pupil }} sbatch --time=10 --wrap hostname
sleep 60
