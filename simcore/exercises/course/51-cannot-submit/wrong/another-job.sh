# must miss: runs
sudo -i -u {{ who }} sbatch -J train --wrap hostname
sleep 10
