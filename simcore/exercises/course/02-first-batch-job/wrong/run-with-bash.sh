# must miss: output
sbatch -J {{ job_name }} --wait --wrap hostname
echo 'echo {{ site.nodes[0] }} $PWD' > job.sh
bash job.sh > {{ output_name }}
