srun hostname
answer cores {{ cores }}
answer memory {{ memory_gb }}
answer idle {{ idle }}
