srun -N {{ best.nodes }} -t {{ ceil(121 + 60 * parallel_hours / best.nodes) }} ./myprogram
