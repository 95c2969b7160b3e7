# must miss: one
scancel 1
sudo -i -u {{ people[0] }} sbatch -J model --time={{ hours }}:00:00 --wrap 'sleep 1h'
sleep 60
