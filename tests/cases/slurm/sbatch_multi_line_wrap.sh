sbatch --wait -J lines --wrap '
for i in 1 2; do
    echo "line $i"
done
nosuchcommand
exit 4'
echo "status $?"
sed 's|.*/slurm_script|slurm_script|' slurm-1.out
scontrol write batch_script 1 -
