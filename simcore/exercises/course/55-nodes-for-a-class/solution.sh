scontrol create reservation ReservationName=lab StartTime={{ starts }}:00 Duration={{ minutes }} PartitionName=batch NodeCnt={{ size }} Accounts={{ course }} Flags={{ repeat }},MAGNETIC
sleep {{ starts - 9 }}h 5m
sudo -i -u {{ pupil }} sbatch --time=10 --wrap hostname
sleep 60
