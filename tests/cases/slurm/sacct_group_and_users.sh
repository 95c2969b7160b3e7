sbatch -Q --wait --wrap true
sleep 7
sacct --allusers --allocations --format=jobid,user,group,uid,cluster
sacct --user=alice,student -X -n -o jobid
sacct --accounts=physics
sacct --partition=nowhere -n
sacct --state=bogus; echo "status $?"
