for o in '-w node01' '-p debug' '-p gpu -N 2' '-N 7'; do
    id=$(sbatch --parsable $o --wrap true)
    sleep 5
    echo "[$o] $(squeue -h -j $id -o %R)"
    scancel $id
    srun -I $o true
    srun -I2 $o true
    sbatch --test-only $o --wrap true
done
scontrol show node node01 | tail -n 5
